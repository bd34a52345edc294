//! The same trace on the built-in machines.

use oxyc_runtime::machine::{self, Machine};
use oxyc_runtime::trace::Trace;
use oxyc_support::failure::Outcome;
use oxyc_support::machines;

use crate::spans::Times;
use crate::units::ratio;

const QS: [f64; 7] = [0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

pub struct Price {
    pub label: String,
    pub time: f64,
    /// The fraction of all PEs' time in each activity.
    pub shares: Times,
}

pub struct Prices {
    pub machines: Vec<Price>,
    /// K9 as its communication gets dearer.
    pub by_q: Vec<Price>,
}

impl Prices {
    pub fn of(trace: &Trace) -> Outcome<Prices> {
        let price_all = |choices: Vec<(String, String)>| -> Outcome<Vec<Price>> {
            let mut prices = Vec::new();
            for (label, name) in choices {
                prices.extend(price(label, &machines::load(&name)?.machine, trace));
            }
            Ok(prices)
        };
        let names = machines::BUILT_IN.map(|(name, _)| (name.to_owned(), name.to_owned()));
        let qs = QS.map(|q| (format!("q = {q}"), format!("k9:q={q}")));
        std::thread::scope(|scope| {
            let by_q = scope.spawn(|| price_all(qs.into()));
            Ok(Prices {
                machines: price_all(names.into())?,
                by_q: by_q.join().expect("pricing does not panic")?,
            })
        })
    }
}

fn price(label: String, machine: &Machine, trace: &Trace) -> Option<Price> {
    let mut times = Times::default();
    let time = machine::simulate(machine, trace, &mut |span| {
        times[span.activity as usize] += span.end - span.start
    })?;
    let [computing, handler, communication, _] =
        times.map(|spent| ratio(spent, time * trace.pes.len() as f64));
    // The rest includes the time after a PE's end.
    let waiting = (1.0 - computing - handler - communication).max(0.0);
    Some(Price { label, time, shares: [computing, handler, communication, waiting] })
}
