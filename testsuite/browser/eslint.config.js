import js from "@eslint/js";

// The type checker finds undefined names.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
