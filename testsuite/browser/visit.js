// Opens a report in headless Chromium, uses its timeline, and prints what it saw as JSON.
// Usage: node visit.js CHROMIUM REPORT.html [SCREENSHOT.png]

import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, report, screenshot] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1120, height: 1080 }, offline: true });

/** @type {string[]} */
const errors = [];
/** @type {string[]} */
const requests = [];
page.on("pageerror", (error) => errors.push(error.message));
page.on("request", (request) => requests.push(request.url()));

const start = performance.now();
await page.goto(pathToFileURL(report).href);
const secondsToOpen = (performance.now() - start) / 1000;
if (screenshot) await page.screenshot({ path: screenshot });

const canvas = page.locator("#timeline canvas");
const colours = await canvas.evaluate((/** @type {HTMLCanvasElement} */ drawn) => {
  const pixels = drawn.getContext("2d")?.getImageData(drawn.width / 4, 0, drawn.width / 2, drawn.height / 2);
  return new Set(new Uint32Array(pixels?.data.buffer ?? new ArrayBuffer(0))).size;
});

const range = () => page.textContent("#range");
const whole = await range();
await page.click("#zoom-in");
const zoomed = await range();
await canvas.press("ArrowRight");
const panned = await range();
await page.click("#zoom-all");
const restored = await range();
await canvas.hover({ position: { x: 500, y: 5 } });

const seen = {
  errors,
  requests,
  secondsToOpen,
  colours,
  ranges: { whole, zoomed, panned, restored },
  pointed: await page.textContent("#pointed"),
  title: await page.title(),
  headings: await page.locator("h2").allTextContents(),
  scripts: await page.locator("script").count(),
  images: await page.locator("img").count(),
  source: await page.textContent("#source"),
};
console.log(JSON.stringify(seen));
await browser.close();
