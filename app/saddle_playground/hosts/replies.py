"""A state and its frames, in the form that the page draws."""

from typing import Any

from saddle_playground.framework import links
from saddle_playground.framework.fields import Choice, Choices, Number
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Lab
from saddle_playground.framework.own_methods import mistake
from saddle_playground.framework.state import State

from .moves import Move
from .wire import Reply


def about_failure(number: int, error: Exception) -> Reply:
    return {"id": number, "failure": mistake(error) or f"an internal error ({type(error).__name__})"}


def about_state(move: Move) -> Reply:
    lab, state = move.lab, move.state
    fields, preset = state.fields(), lab.preset(state.preset)
    hidden = [name for name, part in {**lab.parts, **lab.plots}.items() if not part.shown(state)]
    unseen = [name for name in move.errors if name not in lab.parts or name in (*hidden, *state.hide)]
    texts = state.texts()
    shown = state.replace(**state.parse(move.waiting["options"])[0]) if move.waiting else state
    reply = {
        "lab": lab.key,
        "values": texts,
        "shared": {name: texts[name] for name in lab.shares if move.sets_game},
        "waiting": move.waiting,
        "query": links.write_query(lab, state)[0],
        "controls": {
            name: fields[name].display(getattr(shown, name), state) | {"idle": fields[name].idle(state)}
            for name in lab.parts
            if name in fields
        },
        "parameters": _parameters(lab, state),
        "hidden": [*hidden, *state.hide],
        "errors": {name: f"{fields[name].label}: {message}" for name, message in move.errors.items()},
        "notices": move.notices + [f"{fields[name].label}: {move.errors[name]}." for name in unseen],
    }
    if move.sweeps and preset and preset.sweep:
        name, *ends = preset.sweep
        reply["sweep"] = [name, *(fields[name].display(end, state)["position"] for end in ends)]
    if move.output:
        reply["output"] = {"text": move.output.text, "filename": move.output.filename}
    return reply


def _parameters(lab: Lab[State, object], state: State) -> list[str]:
    """What a saved picture says of the controls in use: their symbols, main choices and what is unusual."""
    listed = []
    for name, each in state.fields().items():
        if name not in lab.parts or not each.shown(state) or each.idle(state):
            continue
        value = getattr(state, name)
        if (
            each.symbol
            or name in (*lab.controls, "seed")
            or (not each.kept and value != getattr(lab.defaults, name))
        ):
            if isinstance(each, Number) and value is not None:
                listed.append(f"{each.symbol or each.label.lower()} = {each.display(value, state)['text']}")
            elif isinstance(each, Choice) and not isinstance(each, Choices):
                listed.append(f"{each.label}: {each.options[value]}")
            elif each.describe()["kind"] in ("Formula", "Letters"):
                listed.append(f"{each.label}: {each.text(value)}")
    return listed


def about_frame(frame: Frame[object], move: Move) -> Reply:
    state, preset = move.state, move.lab.preset(move.state.preset)
    reply: Reply = {
        "plots": frame.plots,
        "hints": frame.hints,
        "readouts": frame.readouts,
        "stale": frame.stale,
    }
    reply["progress"] = frame.progress and {"text": frame.progress.text, "fraction": frame.progress.fraction}
    reply["decided"] = {name: _decided(state, name, value) for name, value in frame.decided.items()}
    if frame.caption is not None:
        holding = preset if preset and preset.holds(state, frame.results) else None
        reply["caption"] = {"text": (holding or frame).caption, "preset": holding and holding.key}
        if (offer := frame.offer) and not holding:
            edits = {name: state.fields()[name].text(value) for name, value in offer.values.items()}
            reply["caption"]["offer"] = {"label": offer.label, "edits": edits}
    if frame.legend is not None:
        reply["legend"] = [style.describe() for style in frame.legend]
    if frame.steps is not None:
        reply["steps"] = frame.steps
    if frame.tables is not None:
        reply["slideLegend"] = _slide_legend(frame)
        reply["tables"] = [
            {
                "title": table.title,
                "note": table.note,
                "columns": [(table.first_heading, ""), *table.columns.items()],
                "extra": list(table.extra),
                "key": table.key,
                "rows": [style.describe() | {"cells": cells} for style, cells in table.rows],
            }
            for table in frame.tables
        ]
    return reply


def _slide_legend(frame: Frame[object]) -> list[dict[str, Any]]:
    """A saved picture has no table, so its legend also has each row's tuning and key numbers."""
    entries = {style.label: style.describe() for style in frame.legend or ()}
    for table in frame.tables or ():
        for style, cells in table.rows:
            row = dict(zip(table.columns, cells, strict=True))
            numbers = [cell for cell in cells[:1] if " = " in cell]
            numbers += [f"{name} {row[heading]}" for heading, name in table.key.items()]
            label = f"{style.label}: {', '.join(numbers)}" if numbers else style.label
            entries[style.label] = style.describe() | {"label": label}
    return list(entries.values())


def _decided(state: State, name: str, value: object) -> dict[str, Any]:
    field = state.fields()[name]
    return (
        {"text": value}
        if isinstance(value, str)
        else field.display(value, state) | {"exact": field.text(value)}
    )
