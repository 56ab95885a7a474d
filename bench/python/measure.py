"""The Python half of python.bench.mjs. For each line `NAME CALLS` it prints the milliseconds of one call."""

import json
import os
import subprocess
import sys
import time

from hookplane import open_hooks

ECHO = (
    "require('readline').createInterface({ input: process.stdin }).on('line', (l) => process.stdout.write(l + '\\n'))"
)
echo = subprocess.Popen([os.environ["NODE"], "-e", ECHO], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
guarded, observed = open_hooks(store="guarded.db"), open_hooks(store="observed.db")
observed.observe("tool_end", name="slow")(lambda _: time.sleep(0.05))


def timed(work, calls):
    started = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - started) * 1000 / calls


def echo_line():
    message = {
        "id": 1,
        "op": "tool.start",
        "span": "0" * 24,
        "parent": "0" * 24,
        "tool": "refund",
        "args": {"amount": 5},
    }
    echo.stdin.write(json.dumps(message).encode() + b"\n")
    echo.stdin.flush()
    json.loads(echo.stdout.readline())


def tool_calls(tool, calls):
    with guarded.run() as run:
        ms = timed(lambda: run.tool(tool, {"amount": 5}, str), calls)
    guarded.flush()
    return ms


def five_calls(hooks):
    def one_run():
        with hooks.run() as run:
            for _ in range(5):
                run.tool("refund", {"amount": 5}, str)

    ms = timed(one_run, 1)
    hooks.flush()
    return ms


CONTENDERS = {
    "echo": lambda calls: timed(echo_line, calls),
    "ping": lambda calls: timed(lambda: guarded._ask({"op": "ping"}), calls),
    "guarded": lambda calls: tool_calls("refund", calls),
    "unguarded": lambda calls: tool_calls("lookup", calls),
    "quiet": lambda _: five_calls(guarded),
    "observed": lambda _: five_calls(observed),
}

for line in sys.stdin:
    name, calls = line.split()
    print(CONTENDERS[name](int(calls)), flush=True)
