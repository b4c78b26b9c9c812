# Every key of format 1. This file, the pack and the result beside it are never edited.
format: 1
title: {nl: Alles, en: Everything}
statement: statement.md
reference: reference.py
starter: checks.py
setup: |
  import math
aliases: {Teller.stand: [count]}
limits: {seconds: 2, memory_mb: 128, total_seconds: 60}
hints: true
fresh: false
scoring: share
compare: {tolerance: 0.001}
forbid: [sorted, .sort, import heapq]
files: {gegeven.txt: hallo}
functions:
  dubbel:
    aliases: [double]
    points: 2.5
    arguments: unchanged
    require: [for]
    limits: {seconds: 1}
    compare: {order: any, types: sequences}
    cases: |
      >>> dubbel([1, 2])  # hint: Elk getal.
      [2, 4]
    hidden: |
      >>> dubbel([41])
    generate:
      count: 3
      args:
        getallen: lists(integers(0, 9), max_size=3)
  deler:
    scoring: all
    raises: [ValueError]
    check: {file: checks.py, function: deelt, data: "2", modules: []}
    cases:
      - {call: deler(12), returns: 2}
      - {call: deler(1), raises: "ValueError: te klein"}
  kopieer:
    prints: true
    cases:
      - steps: [{call: kopieer(), stdout: klaar}]
        stdin: uit.txt
        files: {in.txt: {from: statement.md}}
        writes: {uit.txt: hallo}
        hint: {nl: Schrijf., en: Write.}
        or: [{call: kopieer(), stdin: uit.txt, stdout: done}]
classes:
  Teller:
    cases:
      - session: |
          >>> teller = Teller(5)
          >>> teller.stand
          5
program:
  name: programma
  compare: {decimals: 2, whitespace: collapse, capitals: ignore, prompts: ignore, messages: ignore}
  cases:
    - {args: [a, b], stdout: 2 woorden, stderr: "", exit_code: 0}
