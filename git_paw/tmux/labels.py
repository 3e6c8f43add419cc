"""What our panes and windows show."""

from collections.abc import Mapping

from git_paw.text import one_line
from git_paw.tmux.panes import Pane
from git_paw.tmux.server import Command, literal

# The border has the exit code. tmux's own notice, on the last row, would push the program's last
# words out of a pane that then shrinks, as at an attach. tmux 3.2 lacks that option: hence -q.
REMAIN = {"remain-on-exit": "on", "remain-on-exit-format": ""}
# Those that need the user come first. A window's name shows the first that any of its panes has.
_STYLES = {
    "waiting": "fg=yellow reverse bold",
    "check pane": "fg=yellow",
    "exited": "fg=red",
    "idle": "fg=cyan",
    "working": "fg=green",
    "starting": "dim",
}
_STYLE = "".join(
    f"#{{?#{{==:#{{@paw-state}},{state}}},#[{style}],}}" for state, style in _STYLES.items()
)
_ACTIVE = "#{?pane_active,#[bold],}"
# The state goes first, because a narrow pane cuts the end off.
_BORDER = (
    "#{?@paw-label,#{?pane_dead, #[fg=red][exited #{pane_dead_status}]#[default],"
    f"#{{?@paw-state, {_STYLE}[#{{@paw-state}}]#[default],}}}}{_ACTIVE}#{{@paw-label}},"
    f"{_ACTIVE} #{{pane_current_command}} }}"
    "#[default]"
)


def label_commands(panes: list[Pane], labels: dict[str, str]) -> list[Command]:
    """The commands that bring our `panes` up to date. `labels` is by pane name."""
    commands: list[Command] = []
    for window, members in _windows(panes).items():
        unlabelled = [pane for pane in members if not pane.label]
        for pane in unlabelled:
            label = f" {literal(one_line(labels.get(pane.name or '', '')))} "
            commands += [["set-option", "-pq", "-t", pane.id, *item] for item in REMAIN.items()]
            commands.append(["set-option", "-p", "-t", pane.id, "@paw-label", label])
        if unlabelled:
            # From here on, a pane that the user splits off closes as their own config says.
            commands += [["set-option", "-wuq", "-t", window, name] for name in REMAIN]
            options = {
                "pane-border-status": "top",
                "pane-border-format": _BORDER,
                "allow-rename": "off",
                # Text typed for one agent must not reach its neighbours.
                "synchronize-panes": "off",
            }
            commands += [["set-option", "-w", "-t", window, *item] for item in options.items()]
        commands += _rename(members, new=len(unlabelled) == len(members))
    return commands


def state_commands(panes: list[Pane], states: Mapping[str, str]) -> list[Command]:
    """The commands that show `states`, by pane name, where they are not shown yet."""
    now = [pane._replace(shown_state=states[pane.name or ""]) for pane in panes]
    commands: list[Command] = [
        ["set-option", "-p", "-t", pane.id, "@paw-state", pane.shown_state]
        for pane, before in zip(now, panes, strict=True)
        if pane != before
    ]
    return commands + [*_rename(members) for members in _windows(now).values()]


def _windows(panes: list[Pane]) -> dict[str, list[Pane]]:
    windows: dict[str, list[Pane]] = {}
    for pane in panes:
        windows.setdefault(pane.window_id, []).append(pane)
    return windows


def _rename(members: list[Pane], *, new: bool = False) -> list[Command]:
    """A window that the user has named, or that is their own, keeps its name."""
    name, first = _window_name(members), members[0]
    if not new and (first.window_name != first.window_label or name == first.window_name):
        return []
    return [
        ["rename-window", "-t", first.window_id, "--", name],
        ["set-option", "-w", "-t", first.window_id, "@paw-window", name],
    ]


def _window_name(members: list[Pane]) -> str:
    first = (members[0].name or "").lstrip(".")[:16]
    name = first if len(members) == 1 else f"{first}+{len(members) - 1}"
    states = [pane.shown_state for pane in members if pane.shown_state]
    for state in _STYLES:
        if number := states.count(state):
            return f"{name}({state})" if number == len(states) else f"{name}({number} {state})"
    return name
