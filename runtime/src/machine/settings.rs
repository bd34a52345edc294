//! A machine from the settings of its file.

use super::{Cell, Host, Machine, Network, Overheads, ShortReduction, Topology};
use crate::grid::Grid;
use crate::trace::program::OPERATIONS;
use crate::transport::shm::MAX_PES;

const VERSION: f64 = 1.0;

/// What is wrong with a machine's settings.
#[derive(Debug)]
pub enum Mistake {
    /// The key is not among the `known` ones.
    Unknown {
        key: String,
        known: Vec<String>,
    },
    Missing {
        key: String,
    },
    /// The key's value is not what it `must_be`.
    Invalid {
        key: String,
        must_be: String,
    },
}

/// Reads values, and remembers the keys that it was asked for and the first mistake.
struct Reader<'a> {
    settings: &'a [(String, String)],
    known: Vec<String>,
    mistake: Option<Mistake>,
}

impl<'a> Reader<'a> {
    fn get<T>(&mut self, key: &str, must_be: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.known.push(key.to_owned());
        let (_, text) = self.settings.iter().rfind(|(name, _)| name == key)?;
        let value = parse(text);
        if value.is_none() {
            self.mistake.get_or_insert(Mistake::Invalid { key: key.to_owned(), must_be: must_be.to_owned() });
        }
        value
    }

    fn require<T>(&mut self, key: &str, value: Option<T>, stand_in: T) -> T {
        if value.is_none() {
            self.mistake.get_or_insert(Mistake::Missing { key: key.to_owned() });
        }
        value.unwrap_or(stand_in)
    }

    fn text<T>(&mut self, key: &str, must_be: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.get(key, must_be, |text| parse(text.strip_prefix('"')?.strip_suffix('"')?))
    }

    fn optional(&mut self, key: &str) -> Option<f64> {
        let parse = |text: &str| text.parse().ok().filter(|number| (0.0..=1e15).contains(number));
        self.get(key, "a number from 0 to 1e15", parse)
    }

    fn number(&mut self, key: &str) -> f64 {
        let value = self.optional(key);
        self.require(key, value, 0.0)
    }

    fn or_zero(&mut self, key: &str) -> f64 {
        self.optional(key).unwrap_or(0.0)
    }

    fn count(&mut self, key: &str) -> Option<usize> {
        let parse = |text: &str| text.parse().ok().filter(|count| (1..=MAX_PES).contains(count));
        self.get(key, &format!("a whole number from 1 to {MAX_PES}"), parse)
    }

    /// The numbers of a table that may be left out, but not in part.
    fn table<const N: usize>(&mut self, table: &str, keys: [&str; N]) -> Option<[f64; N]> {
        let keys = keys.map(|key| format!("{table}.{key}"));
        if self.settings.iter().any(|(key, _)| keys.contains(key)) {
            return Some(keys.map(|key| self.number(&key)));
        }
        self.known.extend(keys);
        None
    }

    fn cell(&mut self) -> Cell {
        let operations = OPERATIONS.map(|name| self.number(&format!("cell.{name}")));
        let [add, multiply, .., branch, _, element] = operations;
        Cell {
            operations,
            cache_bytes: self.or_zero("cell.cache_bytes"),
            miss_per_byte: self.or_zero("cell.miss_per_byte"),
            handler_step: self.number("cell.handler_step"),
            multiply_add: add + multiply + branch + 3.0 * element,
        }
    }

    fn network(&mut self, cell: &Cell) -> Network {
        let width = self.count("network.nodes_per_row");
        let choices = r#""torus", "bus", "hypercube" or "switch""#;
        let topology =
            self.text("network.topology", choices, |name| match name.to_ascii_lowercase().as_str() {
                "torus" => Some(Topology::Torus),
                "bus" => Some(Topology::Bus),
                "hypercube" => Some(Topology::Hypercube(width.unwrap_or(1))),
                "switch" => Some(Topology::Switch),
                _ => None,
            });
        let topology = self.require("network.topology", topology, Topology::Bus);
        if let Topology::Hypercube(_) = topology {
            self.require("network.nodes_per_row", width, 1);
        }
        // q is the time to move a double, in multiply-adds.
        let by_q = self.optional("network.q").map(|q| q * cell.multiply_add / 8.0);
        let network = Network {
            topology,
            pes_per_node: self.count("network.pes_per_node").unwrap_or(1),
            link_per_byte: self.or_zero("network.link_per_byte"),
            hop: self.or_zero("network.hop"),
            forward_per_byte: by_q.or(self.optional("network.forward_per_byte")),
            send_per_byte: by_q.or(self.optional("network.send_per_byte")).unwrap_or(0.0),
            receive_per_byte: by_q.or(self.optional("network.receive_per_byte")).unwrap_or(0.0),
        };
        if topology == Topology::Torus && network.pes_per_node > 1 {
            let (key, must_be) = ("network.pes_per_node".to_owned(), "1 on a torus".to_owned());
            self.mistake.get_or_insert(Mistake::Invalid { key, must_be });
        }
        network
    }

    fn overheads(&mut self, table: &str) -> Option<Overheads> {
        let [send, latency, receive] = self.table(table, ["send", "latency", "receive"])?;
        Some(Overheads { send, latency, receive })
    }

    fn machine(&mut self) -> Machine {
        let must_be = format!("{VERSION}, the version that this oxyc reads");
        let version = self.get("version", &must_be, |text| (text.parse() == Ok(VERSION)).then_some(()));
        self.require("version", version, ());
        let name = self.text("name", "a string", Some);
        let name = self.require("name", name, "").to_owned();
        let must_be = format!(r#"a grid such as "8x8", of at most {MAX_PES} PEs"#);
        let grid = self.text("grid", &must_be, |text| Grid::parse(text, MAX_PES).ok());
        let cell = self.cell();
        Machine {
            title: self
                .text("title", "a string", Some)
                .filter(|title| !title.is_empty())
                .unwrap_or(&name)
                .to_owned(),
            name,
            grid: self.require("grid", grid, Grid::SINGLE),
            network: self.network(&cell),
            cell,
            message: self.overheads("message").unwrap_or(Overheads { send: 0.0, latency: 0.0, receive: 0.0 }),
            broadcast: self.overheads("broadcast"),
            reduction: (self.table("reduction", ["fixed", "stage", "pair_fixed", "pair_stage"])).map(
                |[fixed, stage, pair_fixed, pair_stage]| ShortReduction {
                    fixed,
                    stage,
                    pair_fixed,
                    pair_stage,
                },
            ),
            barrier: self.optional("barrier.time"),
            host: Host {
                reaches_all: self.get("host.reaches_all", "true or false", |text| text.parse().ok())
                    == Some(true),
                buffer_bytes: self.or_zero("host.buffer_bytes"),
                input: self.or_zero("host.input"),
                input_per_byte: self.or_zero("host.input_per_byte"),
                output: self.or_zero("host.output"),
                output_per_byte: self.or_zero("host.output_per_byte"),
            },
        }
    }
}

impl Machine {
    /// Takes dotted keys, and values that are numbers or truth values or stand in double quotes. Of two values for one
    /// key the later counts.
    pub fn from_settings(settings: &[(String, String)]) -> Result<Machine, Mistake> {
        let mut reader = Reader { settings, known: Vec::new(), mistake: None };
        let machine = reader.machine();
        let unknown = settings.iter().find(|(key, _)| !reader.known.contains(key));
        match (reader.mistake, unknown) {
            // A misspelt key is the better explanation of a missing one.
            (None | Some(Mistake::Missing { .. }), Some((key, _))) => {
                Err(Mistake::Unknown { key: key.clone(), known: reader.known })
            }
            (Some(mistake), _) => Err(mistake),
            (None, None) => Ok(machine),
        }
    }
}
