"""Reads a trace as a viewer would, and checks the rules of its format."""

import json
from collections import defaultdict
from decimal import Decimal
from types import SimpleNamespace


def read_trace(path):
    """Its spans, each with `parent`, `thread` and the arguments as attributes."""
    events = json.loads(path.read_bytes(), parse_float=Decimal)["traceEvents"]
    threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    ends = {e["id2"]["local"]: e["ts"] for e in events if e["ph"] == "e"}
    spans, by_thread = [], defaultdict(list)
    for event in events:
        if event["ph"] not in "Xb":
            continue
        is_on_thread = event["ph"] == "X"
        end = event["ts"] + event["dur"] if is_on_thread else ends.pop(event["id2"]["local"])
        assert end >= event["ts"]
        span = SimpleNamespace(
            name=event["name"],
            category=event["cat"],
            start=event["ts"],
            end=end,
            thread=threads[event["tid"]] if is_on_thread else None,
            parent=None,
            **event["args"],
        )
        spans.append(span)
        if is_on_thread:
            by_thread[event["tid"]].append(span)
    assert not ends
    for own in by_thread.values():
        stack = []
        for span in sorted(own, key=lambda span: (span.start, -span.end)):
            while stack and stack[-1].end <= span.start:
                stack.pop()
            if stack:
                assert span.end <= stack[-1].end, "the spans of a thread must nest"
                span.parent = stack[-1]
            stack.append(span)
    return spans


def named(spans, name):
    return [span for span in spans if span.name == name]
