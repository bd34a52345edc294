//! What a run leaves behind: its statistics, its trace and its modelled time.

use super::Process;
use crate::machine::{self, Machine};
use crate::os::{self, process};
use crate::pe::comm::quiet;
use crate::pe::stats::Figures;
use crate::trace::Trace;

/// All PEs call it, once.
pub(super) fn write(cx: &Process) -> Result<(), String> {
    let record = cx.trace.stop();
    let own_figures = || cx.stats.encode(os::peak_memory().unwrap_or(0));
    let figures = cx.wanted.get().stats.then(|| gather(cx, own_figures())).flatten().map(Figures::decode);
    let records = record.and_then(|record| gather(cx, record));
    let trace = records.map(|records| Trace::encode(cx.grid(), &cx.traced_program.take(), records));
    let settings = cx.settings.take();
    let seconds = trace.as_deref().and_then(price);
    if let (Some(file), Some(figures)) = (settings.stats, figures) {
        file.write(figures.to_json(cx.grid(), seconds).as_bytes())?;
    }
    settings.trace.zip(trace).map_or(Ok(()), |(file, trace)| file.write(&trace))
}

/// Brings every PE's bytes to PE 0, which must take them all.
fn gather(cx: &Process, own: Vec<u8>) -> Option<impl Iterator<Item = Vec<u8>>> {
    if cx.me() != 0 {
        quiet::send(cx, 0, &own);
        return None;
    }
    Some(std::iter::once(own).chain((1..cx.count()).map(|from| quiet::recv(cx, from))))
}

/// Prints and gives the seconds that the run takes on the machine that it was built for, if any.
fn price(trace: &[u8]) -> Option<f64> {
    let trace = Trace::decode(trace).expect("the PEs' records make a trace");
    let settings = trace.is_modelled().then_some(&trace.program.machine)?;
    let machine = Machine::from_settings(settings).expect("the compiler has checked the machine");
    let seconds =
        machine::simulate(&machine, &trace, &mut |_| ()).expect("a run's events fit together") / 1e6;
    process::report(format_args!("modelled time on {}, {}: {seconds:.6} s", machine.name, trace.grid));
    Some(seconds)
}
