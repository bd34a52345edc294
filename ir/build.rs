fn main() {
    let mut generator = lalrpop::Configuration::new();
    generator.use_cargo_dir_conventions().emit_rerun_directives(true);
    generator.process().expect("the grammar has no conflicts");
}
