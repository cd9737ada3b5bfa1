"""Small WebAssembly bots, in the text format."""

import wasmtime

_CALLS = {
    "fd_read": "i32 i32 i32 i32",
    "fd_write": "i32 i32 i32 i32",
    "random_get": "i32 i32",
    "poll_oneoff": "i32 i32 i32 i32",
    "path_open": "i32 i32 i32 i32 i32 i64 i64 i32 i32",
    "sock_accept": "i32 i32 i32",
    "fd_prestat_get": "i32 i32",
}
_IMPORTS = "".join(
    f'(import "wasi_snapshot_preview1" "{name}" (func ${name} (param {params}) (result i32)))'
    for name, params in _CALLS.items()
)
# The line is read to 1024. `$first_legal` finds `l":[`, which only "legal" ends in, and writes what follows.
_FRAME = r"""(module IMPORTS
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory (export "memory") PAGES)
  (data (i32.const 0) "\00\04\00\00\00\f0\00\00")
  (data (i32.const 64) "TEXT") MORE
  (global $size (mut i32) (i32.const 0))
  (func $write (param $stream i32) (param $at i32) (param $size i32)
    (i32.store (i32.const 8) (local.get $at))
    (i32.store (i32.const 12) (local.get $size))
    (drop (call $fd_write (local.get $stream) (i32.const 8) (i32.const 1) (i32.const 16))))
  (func $first_legal (local $at i32) (local $end i32)
    (local.set $at (i32.const 1024))
    (loop $seek
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br_if $seek (i32.ne (i32.load (i32.sub (local.get $at) (i32.const 4))) (i32.const 0x5b3a226c))))
    (local.set $end (local.get $at))
    (loop $digits
      (local.set $end (i32.add (local.get $end) (i32.const 1)))
      (br_if $digits (i32.lt_u (i32.sub (i32.load8_u (local.get $end)) (i32.const 48)) (i32.const 10))))
    (i32.store8 (local.get $end) (i32.const 10))
    (call $write (i32.const 1) (local.get $at)
      (i32.sub (i32.add (local.get $end) (i32.const 1)) (local.get $at))))
  (func $deeper (call $deeper))
  (func $main (export "_start") (local $n i64)
    START
    (loop $moves
      (drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 16)))
      (global.set $size (i32.load (i32.const 16)))
      MOVE
      (br $moves))))"""

ANSWER = "(call $first_legal)"
LOG_THE_LINE = "(call $write (i32.const 2) (i32.const 1024) (global.get $size))"


def module(move=ANSWER, *, start="", text="", pages=2, more=""):
    """A bot that does `move` for each line. `text` is at address 64, and `more` adds fields."""
    parts = {"IMPORTS": _IMPORTS, "PAGES": pages, "TEXT": text, "START": start, "MOVE": move, "MORE": more}
    wat = _FRAME
    for name, part in parts.items():
        wat = wat.replace(name, str(part))
    return bytes(wasmtime.wat2wasm(wat))


def writing(text, then=""):
    return module(
        f"(call $write (i32.const 1) (i32.const 64) (i32.const {len(text)})) {then}",
        text=text.replace("\n", r"\n"),
    )


def repeat(times, body=""):
    count = f"(i64.lt_u (local.tee $n (i64.add (local.get $n) (i64.const 1))) (i64.const {times}))"
    return f"(local.set $n (i64.const 0)) (loop $again {body} (br_if $again {count}))"


def refused(call):
    """It traps if the call succeeds."""
    return module(f"(if (i32.eqz {call}) (then unreachable)) {ANSWER}", text="bot.wasm")
