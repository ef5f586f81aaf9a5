"""Random sequences of calls, compared with a model that is too simple to be wrong."""

import random

import pytest

NAMES = ["a", "b", "c", "d", "excluded"]


class Model:
    """A visit is in the trace unless it began with recording off, or its begin was discarded."""

    def __init__(self):
        self.log = []
        self.stack = []
        self.rewinds = []
        self.recording = True
        self.errors = []

    def begin(self, name):
        visit = {"name": name, "kept": self.recording and name != "excluded"}
        self.stack.append(visit)
        self.log.append(("(", visit))

    def end(self, name, command="end"):
        if name not in [visit["name"] for visit in self.stack]:
            self.errors.append(f"{command} -2")
            return
        while True:
            self.log.append((")", self.stack[-1]))
            if self.stack.pop()["name"] == name:
                return

    enter = begin

    def leave(self, name):
        self.end(name, "leave")

    def on(self):
        self.recording = True

    def off(self):
        self.recording = False

    def rewind(self, name):
        self.rewinds.append((name, len(self.log)))

    def keep(self, name, command="keep"):
        if name not in [open_name for open_name, _ in self.rewinds]:
            self.errors.append(f"{command} -2")
            return len(self.log)
        while True:
            open_name, start = self.rewinds.pop()
            if open_name == name:
                return start

    def discard(self, name):
        for bracket, visit in self.log[self.keep(name, "discard") :]:
            visit["kept"] &= bracket != "("

    def shape(self):
        log = self.log + [(")", visit) for visit in reversed(self.stack)]
        text = "".join(v["name"] + "(" if b == "(" else ") " for b, v in log if v["kept"])
        return text.replace("()", "").replace(" )", ")").replace(" )", ")").strip()


WEIGHTS = {"begin": 6, "enter": 6, "end": 4, "leave": 4, "rewind": 2, "keep": 1, "discard": 1}


@pytest.mark.parametrize("seed", range(30))
def test_random_calls(run, seed):
    choices = random.Random(seed)
    model, words = Model(), []
    for _ in range(400):
        (command,) = choices.choices([*WEIGHTS, "on", "off"], [*WEIGHTS.values(), 2, 1])
        arguments = [choices.choice(NAMES)] if command in WEIGHTS else []
        getattr(model, command)(*arguments)
        words += [command, *arguments]
        if choices.random() < 0.02:
            words += "rewind spill pairs filler 9000 discard spill".split()

    killed = seed % 3 == 0
    outcome = run.script(
        words + (["crash", "kill"] if killed else []),
        EXCLUDE="excluded",
        EVENTS="faults" if seed % 2 else "none",
        status=-9 if killed else 0,
    )
    assert outcome.lines == model.errors
    assert (run.finish() if killed else outcome).trace.shape() == model.shape()
