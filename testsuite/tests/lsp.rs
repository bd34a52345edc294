//! `oxyc lsp`, spoken to directly and through Neovim.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use oxyc_testsuite::process::{oxyc, oxyc_path, root, succeed};
use serde_json::{Value, json};

const MAIN: &str = "      program heat
      include 'size.h'
      common /mesh/ u(n), v(n)
c$    SINGLECOPY u(SPLIT RING), v(SPLIT RING)
      do 10 it = 1, 1000
         call sweep
   10 continue
      write (*, 20) u(2)
   20 format (f8.3)
      end
";
const SWEEP: &str = "      subroutine sweep
      include 'size.h'
      common /mesh/ a(n), b(n)
c$    LOOP SPLIT RING
      do 10 i = 2, n-1
         b(i) = a(i-1) + a(i+1)
   10 continue
c$    LOOP SPLIT RING
      do 20 i = 1, n
         a(i) = b(mod(7*i, n) + 1)
   20 continue
c$    LOOP SPLIT RING
      do 30 i = 1, n
         if (a(i) .gt. 9) rewind 7
   30 continue
      end
";

/// A server on a workspace of two programs, each with a routine `sweep`.
struct Client {
    server: Child,
    messages: Receiver<Value>,
    work: tempfile::TempDir,
}

impl Client {
    fn start() -> Client {
        Client::declaring(json!({ "textDocument": {
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
        } }))
    }

    fn declaring(capabilities: Value) -> Client {
        let work = tempfile::tempdir().unwrap();
        let other = "      call sweep\n      end\n      subroutine sweep\n      end\n";
        for (name, text) in [
            ("main.f", MAIN),
            ("sweep.f", SWEEP),
            ("another.f", other),
            ("size.h", "      parameter (n = 90000)\n"),
        ] {
            fs::write(work.path().join(name), text).unwrap();
        }
        let mut server =
            oxyc(work.path()).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let mut body =
                    vec![0; 2 + header["Content-Length:".len()..].trim().parse::<usize>().unwrap()];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let mut client = Client { server, messages, work };
        client.ask("initialize", json!({ "rootUri": client.uri(""), "capabilities": capabilities }));
        client
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.work.path().join(name).display())
    }

    fn raw(&mut self, text: &str) {
        self.server.stdin.as_ref().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.raw(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    fn next(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        // The limit catches only a hang.
        std::iter::repeat_with(|| self.messages.recv_timeout(Duration::from_secs(120)).unwrap())
            .find(wanted)
            .unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut response = self.next(|message| message["id"] == 1 && message["method"].is_null());
        if response["error"].is_null() { response["result"].take() } else { response["error"]["code"].take() }
    }

    fn at(&mut self, method: &str, name: &str, line: u32, character: u32) -> Value {
        let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line + character, "character": 0 } });
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "position": { "line": line, "character": character },
            "range": range,
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
        });
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// Locations, as `file:line:character`.
    fn places(&mut self, method: &str, name: &str, line: u32, character: u32) -> String {
        let place = |location: &Value| {
            let (file, start) =
                (location["uri"].as_str().unwrap().rsplit('/').next().unwrap(), &location["range"]["start"]);
            format!("{file}:{}:{}", start["line"], start["character"])
        };
        self.at(method, name, line, character)
            .as_array()
            .unwrap()
            .iter()
            .map(place)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn hover(&mut self, name: &str, line: u32, character: u32) -> String {
        self.at("hover", name, line, character)["contents"]["value"].as_str().unwrap().to_owned()
    }

    fn notify(&mut self, method: &str, name: &str, version: u32, mut params: Value) -> Value {
        params["textDocument"]["uri"] = self.uri(name).into();
        params["textDocument"]["version"] = version.into();
        self.send(json!({ "jsonrpc": "2.0", "method": format!("textDocument/{method}"), "params": params }));
        self.next(|message| {
            message["params"]["uri"] == self.uri(name) && message["params"]["version"] == version
        })["params"]["diagnostics"]
            .take()
    }

    fn open(&mut self, name: &str, text: &str) -> Value {
        self.notify("didOpen", name, 1, json!({ "textDocument": { "languageId": "fortran", "text": text } }))
    }
}

fn range(line: u32, from: u32, to: u32) -> Value {
    json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } })
}

#[test]
fn errors_follow_unsaved_edits_at_the_right_columns() {
    let mut client = Client::start();
    let errors = client.open("new.f", "c     größe 😀\r\n\tprint *, '😀é', (1\r\n\tend\r\n");
    assert_eq!(json!([errors[0]["severity"], errors[0]["range"]]), json!([1, range(1, 17, 18)]));
    let fix = json!({ "contentChanges": [{ "range": range(1, 17, 18), "text": "" }] });
    assert_eq!(client.notify("didChange", "new.f", 2, fix), json!([]));
}

#[test]
fn navigation_stays_within_the_program_and_survives_errors() {
    let mut client = Client::start();
    client.open("main.f", MAIN);
    assert_eq!(client.places("definition", "main.f", 5, 15), "sweep.f:0:17");
    assert_eq!(client.places("definition", "main.f", 2, 22), "size.h:0:17");
    assert_eq!(client.places("definition", "main.f", 7, 17), "main.f:8:3");
    assert_eq!(client.places("references", "main.f", 6, 4), "main.f:4:9 main.f:6:3");
    assert_eq!(client.places("references", "sweep.f", 0, 18), "main.f:5:14 sweep.f:0:17");
    assert_eq!(client.places("references", "main.f", 2, 15), "main.f:2:14 sweep.f:2:14");
    // `v` is `b` in the other file.
    assert_eq!(
        client.places("references", "main.f", 2, 26),
        "main.f:2:26 main.f:3:32 sweep.f:2:26 sweep.f:5:9 sweep.f:9:16"
    );

    client.notify(
        "didChange",
        "main.f",
        2,
        json!({ "contentChanges": [{ "text": MAIN.replace("u(2)", "u(2").replace("      end\n", "") }] }),
    );
    assert_eq!(client.places("definition", "main.f", 5, 15), "sweep.f:0:17");
    let outline = client.at("documentSymbol", "main.f", 0, 0);
    let names: Vec<_> =
        outline[0]["children"].as_array().unwrap().iter().map(|child| &child["name"]).collect();
    assert_eq!(
        json!([outline[0]["name"], names]),
        json!(["heat", ["/mesh/", "u", "v", "do 10 it = 1, 1000"]])
    );
    let arrays = client.at("completion", "main.f", 3, 17);
    assert_eq!(json!([arrays[0]["label"], arrays[1]["label"], arrays[2]]), json!(["u", "v", null]));
}

#[test]
fn names_are_followed_into_the_modules_of_other_files() {
    let module = "module cells
use iso_fortran_env
type cell
real(real64), allocatable, dimension(:,:) :: u
type(cell), pointer :: next
contains
procedure :: relax => smooth
end type
integer :: steps
contains
subroutine smooth(self, &
  by)
class(cell), intent(inout) :: self; integer by
steps = by
end subroutine
end module
";
    let user = "use cells\ntype(cell) :: c(2)\ncall c(1)%relax(steps)\nc(steps)%next%u = real32\nend\n";
    let mut client = Client::start();
    client.open("cells.f90", module);
    assert_eq!(client.open("user.f90", user), json!([]));
    for (line, character, place) in
        [(0, 5, "0:7"), (1, 6, "2:5"), (2, 11, "10:11"), (2, 17, "8:11"), (3, 14, "3:45")]
    {
        assert_eq!(client.places("definition", "user.f90", line, character), format!("cells.f90:{place}"));
    }
    let uses = "cells.f90:8:11 cells.f90:13:0 user.f90:2:16 user.f90:3:2";
    assert_eq!(client.places("references", "cells.f90", 8, 12), uses);
    for (name, line, character, shown) in [
        ("user.f90", 3, 14, "real*8, allocatable :: u(:,:)"),
        ("user.f90", 2, 11, "subroutine smooth(self, &\n  by)"),
        ("user.f90", 3, 20, "real32 = 4"),
        ("cells.f90", 10, 19, "class(cell), intent(inout) :: self"),
    ] {
        let hover = client.hover(name, line, character);
        assert!(hover.contains(shown), "{hover}");
    }
    let mut offered = |line, character| {
        let items = client.at("completion", "user.f90", line, character);
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(offered(3, 14), ["next", "relax", "u"]);
    assert!(offered(3, 0).contains(&"smooth".to_owned()));
    assert_eq!(client.open("sub.f90", "submodule (cells) more\nend\n"), json!([]));
}

#[test]
fn the_outline_nests_modules_types_and_procedures() {
    fn tree(symbols: &Value) -> String {
        let each =
            |symbol: &Value| format!("{}({})", symbol["name"].as_str().unwrap(), tree(&symbol["children"]));
        symbols.as_array().unwrap().iter().map(each).collect::<Vec<_>>().join(" ")
    }
    let mut client = Client::start();
    let text = "module shapes
  type circle
    real radius
  contains
    procedure area
  end type
  interface operator(+)
    module procedure joined
  end interface
contains
  function joined(a, b)
    do i = 1, 2
    end do
  end function
end module
subroutine plain
  character x(2)
  call other(x)
end
";
    client.open("shapes.f90", text);
    assert_eq!(
        tree(&client.at("documentSymbol", "shapes.f90", 0, 0)),
        "shapes(circle(radius() area()) operator(+)() joined(do i = 1, 2())) plain(x())"
    );
    let found = client.ask("workspace/symbol", json!({ "query": "JOIN" }));
    assert_eq!(json!([found[0]["containerName"], found[1]]), json!(["shapes", null]));
    assert_eq!(client.places("definition", "shapes.f90", 17, 13), "shapes.f90:16:12");
}

#[test]
fn plans_take_the_other_files_into_account() {
    let mut client = Client::start();
    let warnings = client.open("sweep.f", SWEEP);
    assert_eq!(json!([warnings[0]["severity"], warnings[0]["range"]["start"]["line"]]), json!([2, 11]));
    let hints = client.at("inlayHint", "sweep.f", 0, 99);
    assert_eq!(
        hints.as_array().unwrap().iter().map(|hint| &hint["label"]).collect::<Vec<_>>(),
        ["regular", "irregular", "replicated"]
    );
    assert_eq!(hints[0]["position"], json!({ "line": 4, "character": 22 }));
    let array = client.hover("sweep.f", 5, 9);
    assert!(array.contains("real*4 b(n)") && array.contains("SINGLECOPY b(SPLIT RING)"), "{array}");
    let plan = client.hover("sweep.f", 4, 6);
    assert!(plan.contains("**regular**") && plan.contains("`a(i-1)`"), "{plan}");
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::start();
    client.send("{ not json");
    assert_eq!(client.next(|message| message["error"].is_object())["error"]["code"], -32700);
    client.raw("stray bytes\nContent-Length: 99999999999999\r\n\r\n");
    client.send(json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": 7 }));
    assert_eq!(client.ask("no/such", json!({})), -32601);
    assert_eq!(client.ask("textDocument/hover", json!({ "position": "here" })), -32602);
    assert_eq!(client.at("hover", "absent.f", 900, 900), Value::Null);
    assert_eq!(client.places("definition", "main.f", 5, 15), "sweep.f:0:17");
    assert_eq!(client.ask("shutdown", Value::Null), Value::Null);
    client.send(json!({ "jsonrpc": "2.0", "method": "exit" }));
    assert!(client.server.wait().unwrap().success());
}

const CALLER: &str = "      common u(600,600)
      do 10 it = 1, 100
   10 call smooth(u)
      print *, u(2,2)
      end
";
const SMOOTH: &str = "      subroutine smooth(a)
      dimension a(600,600)
      do 10 j = 1, 600
      do 10 i = 1, 600
   10 a(i,j) = sqrt(a(i,j) + j)
      end
";

#[test]
fn edits_fit_a_closed_file_that_has_changed_on_disk() {
    let mut client = Client::start();
    let path = client.work.path().join("smooth.f");
    fs::write(&path, SMOOTH).unwrap();
    client.open("caller.f", CALLER);
    for comments in [0, 3] {
        // In one step, since the server may be reading the file.
        if comments > 0 {
            let draft = path.with_extension("new");
            fs::write(&draft, "c\n".repeat(comments) + SMOOTH).unwrap();
            fs::rename(draft, &path).unwrap();
        }
        let actions = client.at("codeAction", "caller.f", 0, 0);
        let all = &actions.as_array().unwrap().last().unwrap()["edit"]["changes"];
        assert_eq!(all[client.uri("smooth.f")][0]["range"], range(2 + comments as u32, 0, 0), "{all}");
    }
}

#[test]
fn an_editor_gets_only_what_it_declared() {
    let mut client = Client::declaring(json!({ "workspace": { "applyEdit": true } }));
    assert_eq!(client.open("sweep.f", SWEEP)[0]["relatedInformation"], Value::Null);
    let contents = &client.at("hover", "sweep.f", 4, 12)["contents"];
    let text = contents["value"].as_str().unwrap();
    assert!(contents["kind"] == "plaintext" && text.contains("regular: "), "{contents}");
    assert!(!text.contains(['`', '#']) && !text.contains("**") && !text.contains("---"), "{text}");
    assert_eq!(client.at("inlayHint", "sweep.f", 0, 99)[0]["tooltip"]["kind"], "plaintext");
    let symbols = client.at("documentSymbol", "sweep.f", 0, 0);
    assert_eq!(json!([symbols[1]["name"], symbols[1]["containerName"]]), json!(["/mesh/", "sweep"]));
    let is_basic = |symbol: &Value| symbol["location"].is_object() && symbol["kind"].as_u64() <= Some(18);
    assert!(symbols.as_array().unwrap().iter().all(is_basic), "{symbols}");

    client.open("both.f", &format!("{CALLER}{SMOOTH}"));
    let command = client.at("codeAction", "both.f", 0, 0).as_array().unwrap().last().unwrap().clone();
    assert!(command["command"].is_string() && command["edit"].is_null(), "{command}");
    client
        .send(json!({ "jsonrpc": "2.0", "id": 9, "method": "workspace/executeCommand", "params": command }));
    let request = client.next(|message| message["method"] == "workspace/applyEdit");
    let edits = request["params"]["edit"]["changes"][client.uri("both.f")].to_string();
    assert!(edits.contains("LOOP SPLIT RING"), "{request}");
}

#[test]
fn neovim_shows_advice_and_applies_the_quick_fix() {
    let work = tempfile::tempdir().unwrap();
    let mut neovim = Command::new("nvim");
    neovim
        .current_dir(work.path())
        .env("OXYC", oxyc_path())
        .env("XDG_CACHE_HOME", work.path())
        .env("XDG_STATE_HOME", work.path());
    neovim.args(["--headless", "--clean", "-n", "-S"]).arg(root().join("editors/neovim/oxyc.lua"));
    let ran = succeed(neovim.arg("-S").arg(root().join("editors/neovim/test.lua")));
    assert_eq!(ran.stdout, "passed\n", "{}", ran.stderr);
}
