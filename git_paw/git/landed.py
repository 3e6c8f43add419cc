"""Has a branch's work landed? A yes may delete the branch, so any doubt is a no."""

import os
import re

from git_paw import process
from git_paw.errors import PawError
from git_paw.git import branches, merging
from git_paw.git import command as git
from git_paw.git.repo import Repo
from git_paw.git.sandbox import sandbox

# How far back a squash or rebase is looked for, and how many trial merges that may take.
MAX_COMMITS, MAX_MERGES = 1000, 8


def landed(repo: Repo, names: list[str], targets: list[str]) -> set[str]:
    """Those of the branches `names` whose work is all in one of the refs `targets`."""
    refs = {branches.HEADS + name for name in names}
    tips = branches.tips(repo, *targets, *refs) if targets and refs else {}
    ends = {tips[ref] for ref in targets if ref in tips and ref not in refs}
    if not ends:
        return set()
    merged = [f"--merged={commit}" for commit in ends]
    listed = git.read(repo.root, "for-each-ref", "--format=%(refname)", *merged, *refs)
    done = refs.intersection(listed.out.split("\n"))
    rest = sorted((refs - done) & tips.keys())
    copied = process.parallel(lambda ref: any(was_copied(repo, tips[ref], e) for e in ends), rest)
    done.update(ref for ref, yes in zip(rest, copied, strict=True) if yes)
    return {branches.short(ref) for ref in done}


def was_copied(repo: Repo, tip: str, target: str) -> bool:
    """Whether a squash or a rebase took all of `tip`'s changes into `target`.

    The proof is a commit of the target to which merging `tip` adds nothing. Patch ids would
    not do: they ignore white space.
    """
    try:
        fork = merging.merge_base(repo, tip, target)
        if fork is None or fork == target:
            return False
        paths = set(merging.changed_paths(repo, fork, tip))
        # Commits that cancel out have landed nowhere, and nor has a file that was reverted.
        if not paths or not paths <= merging.changed_paths(repo, fork, target).keys():
            return False
        with sandbox(repo) as box:
            # A driver such as `ours` would drop the branch's side without a conflict.
            drivers = dict.fromkeys(box.configured(r"merge\..*\.driver"), "false")

            def holds_it(commit: str) -> bool | None:
                """None: the same lines differ, which later work on them would explain."""
                tree, conflicts = merging.merge(repo.root, commit, tip, box, drivers)
                before = git.read(repo.root, "rev-parse", f"{commit}^{{tree}}").out.strip()
                return None if conflicts else tree == before

            now = holds_it(target)
            return any(map(holds_it, _candidates(repo, tip, target, paths))) if now is None else now
    except PawError:
        return False


def _candidates(repo: Repo, tip: str, target: str, paths: set[str]) -> list[str]:
    """The target's commits that may be the copy, for when its lines were changed again later."""
    limit = f"--max-count={MAX_COMMITS}"
    span = f"{tip}..{target}"
    line = git.read(repo.root, "rev-list", "--first-parent", "--parents", "--reverse", limit, span)
    pairs = "".join(" ".join(each.split()[:2]) + "\n" for each in line.out.splitlines())
    flags = ("--stdin", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
    raw = git.read(repo.root, "diff-tree", *flags, stdin=os.fsencode(pairs)).out
    listed = git.fields(git.read(repo.root, "ls-tree", "-r", "-z", tip).out)
    final = {(name, entry.split()[2]) for entry, name in (i.split("\t", 1) for i in listed)}
    untouched, commit = set(paths), ""
    scores: dict[str, int] = {}
    for header, blob, name in re.findall("(\\w+)\0|:\\S+ \\S+ \\S+ (\\S+) .\0([^\0]*)\0", raw):
        commit = header or commit
        untouched.discard(name)
        if name in paths and not untouched:
            scores[commit] = scores.get(commit, 0) + ((name, blob) in final)
    # Oldest first, after those that leave a file just as the branch has it.
    return sorted((c for c in scores if c != target), key=lambda c: not scores[c])[:MAX_MERGES]
