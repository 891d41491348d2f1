"""Types into a shader that includes 5,000 lines, and prints the language server's latency and memory.

The times are wall-clock round trips over the protocol, as an editor sees them. On a busy machine the
server's CPU time in the same intervals says more.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shadewright.cli.main import version

GOALS = {"edit to diagnostics": 50, "completion": 20, "hover": 20}  # ms, at the 95th percentile
MOST_GROWTH = 1.1
PARTS = 250
PART = """\
// The surface of kind @.
struct Surface@ {
    vec3 albedo;
    float roughness;
};
#define GAIN@ 0.@5
vec3 shade@(Surface@ surface, vec3 normal, vec3 light) {
    float facing = max(dot(normal, light), 0.0);
    vec3 halfway = normalize(light + vec3(0.0, 0.0, 1.0));
    float shine = pow(max(dot(normal, halfway), 0.0), 2.0 / surface.roughness);
    vec3 colour = surface.albedo * facing;
    for (int i = 0; i < 4; i++) {
        colour += surface.albedo * shine * GAIN@ / float(i + 1);
    }
    if (facing < 0.1) {
        colour = mix(colour, surface.albedo, smoothstep(0.0, 0.1, facing));
    }
    return clamp(colour, 0.0, 1.0);
}

"""
MAINS = {
    "glsl": '#version 450\n#include "library.h"\nlayout(location = 0) out vec3 result;\nvoid main() {\n',
    "hlsl": '#include "library.h"\nvoid main(out vec3 result : SV_Target) {\n',
}
BODY = "    Surface7 surface;\n    vec3 normal = vec3(0.0, 1.0, 0.0);\n    result = normal;\n"
TYPED = "    result += shade7(surface, normalize(normal.zyx), surface.albedo) * GAIN9;"

Times = dict[str, list[tuple[float, float]]]


class Session:
    def __init__(self, folder: Path) -> None:
        command = [sys.executable, "-m", "shadewright", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask("initialize", {"capabilities": {}, "rootUri": folder.as_uri()})
        self.send("initialized", {})

    def send(self, method: str, params: dict | None, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, key: str) -> dict:
        """The next message that has this key."""
        while True:
            headers = dict(line.split(b": ") for line in iter(lambda: self.process.stdout.readline().strip(), b""))
            message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
            if key in message:
                return message

    def ask(self, method: str, params: dict | None) -> object:
        self.send(method, params, id=1)
        return self.receive("id")["result"]

    def clocks(self) -> tuple[float, float]:
        """The wall's, and the server's CPU time where Linux tells it; in ms."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return time.perf_counter() * 1e3, sum(int(path.read_text().split()[0]) for path in threads) / 1e6

    def megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def close(self) -> None:
        self.ask("shutdown", None)
        self.send("exit", None)
        self.process.communicate()


def measure(language: str, folder: Path, edits: int, pause: float, used: int) -> tuple[Times, list[float]]:
    def spelt(text: str) -> str:
        return text if language == "glsl" else text.replace("vec3", "float3").replace("mix(", "lerp(")

    (folder / "library.h").write_text(spelt("".join(PART.replace("@", str(number)) for number in range(PARTS))))
    calls = "".join(f"    {{ Surface{n} s; result += shade{n}(s, normal, normal); }}\n" for n in range(used))
    head = spelt(MAINS[language] + BODY + calls)
    document = {"uri": (folder / f"main.frag.{language}").as_uri()}
    session = Session(folder)
    session.send(
        "textDocument/didOpen",
        {"textDocument": {**document, "languageId": language, "version": 0, "text": head + "}\n"}},
    )
    if faults := session.receive("method")["params"]["diagnostics"]:
        raise SystemExit(f"the benchmark's shader is refused: {faults}")
    times: Times = {name: [] for name in GOALS}
    memory = []
    for edit in range(edits):
        typed = TYPED[: 5 + edit % (len(TYPED) - 4)]
        here = {"textDocument": document, "position": {"line": head.count("\n"), "character": len(typed)}}
        change = {
            "textDocument": {**document, "version": edit + 1},
            "contentChanges": [{"text": f"{head}{typed}\n}}\n"}],
        }
        marks = [session.clocks()]
        session.send("textDocument/didChange", change)
        while session.receive("method")["params"].get("version") != edit + 1:
            pass
        marks.append(session.clocks())
        for method in ("completion", "hover"):
            session.ask(f"textDocument/{method}", here)
            marks.append(session.clocks())
        for name, start, end in zip(GOALS, marks, marks[1:], strict=False):
            times[name].append((end[0] - start[0], end[1] - start[1]))
        if edit % 10 == 0:
            memory.append(session.megabytes())
        time.sleep(pause)
    session.close()
    return times, memory


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.editor", description=__doc__)
    parser.add_argument("--language", choices=list(MAINS), help="default: both")
    parser.add_argument("--edits", type=int, default=1000, help="at least 100")
    parser.add_argument("--pause", type=float, default=0.05, help="seconds from the last answer to the next key")
    parser.add_argument("--used", type=int, default=25, help=f"how many of the header's {PARTS} functions main calls")
    arguments = parser.parse_args()
    print(version(), "\n\n| Language | ms | Median | 95th | CPU, median | CPU, 95th | Goal |\n|" + "---|" * 7)
    failed, notes = False, []
    for language in [arguments.language] if arguments.language else MAINS:
        with tempfile.TemporaryDirectory() as folder:
            times, memory = measure(language, Path(folder), max(arguments.edits, 100), arguments.pause, arguments.used)
        for name, goal in GOALS.items():
            wall, cpu = (statistics.quantiles(column, n=20) for column in zip(*times[name], strict=True))
            failed |= wall[-1] > goal
            figures = " | ".join(f"{value:.1f}" for value in (wall[9], wall[-1], cpu[9], cpu[-1]))
            print(f"| {language.upper()} | {name} | {figures} | {goal} |", flush=True)
        fifth = len(memory) // 5
        early, late = max(memory[:fifth]), max(memory[-fifth:])
        failed |= late > early * MOST_GROWTH
        notes.append(
            f"{language.upper()}: at most {early:.0f} MB in the first fifth of the run, and {late:.0f} MB in the last."
        )
    print("", *notes, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
