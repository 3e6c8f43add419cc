from tests.support.agents import ScriptedAgents


def test_only_landed_clean_agents_go(project):
    names = ["merged", "squashed", "dirty", "unmerged", "fresh", "follower"]
    project.start(*names)
    paths = {name: project.worktree(name) for name in names}
    for name in names[:4]:
        project.commit({name: "work"}, paths[name])
    project.paw("merge", "merged", "dirty")
    project.paw("merge", "squashed", "--squash")
    project.write({"more": ""}, paths["dirty"])
    project.git("merge", "main", cwd=paths["follower"])
    project.wait_for_state("squashed", "running")

    assert (
        "Would remove merged\nWould remove squashed\n" in project.paw("prune", "--dry-run").stdout
    )
    assert all(path.exists() for path in paths.values())
    assert {each["branch"]: each["reason"] for each in project.json("prune")["kept"]} == {
        "dirty": "it has uncommitted work",
        "unmerged": "its work has not landed",
        "fresh": "it has no commits yet",
        "follower": "it has no commits yet",
    }
    assert [name for name in names if paths[name].exists()] == names[2:]
    assert project.branches() == sorted([*names[2:], "main"])


def test_an_agent_that_works_or_waits_stays(project):
    agents = ScriptedAgents(project)
    states = ["working", "waiting", "idle"]
    project.start(*states, cli="codex")
    for state in states:
        project.commit({state: ""}, project.worktree(state))
        agents.signal(state, state)
        project.wait_for_state(state, state)
    project.paw("merge", "--all")
    kept = [each["reason"] for each in project.json("prune")["kept"]]
    assert kept == ["it is working", "it is waiting"]
    assert project.branches() == ["main", "waiting", "working"]


def test_an_agent_that_is_starting_stays(project):
    project.configure('[worktree]\nsetup = ["sleep 600"]')
    project.start("a")
    project.commit({"a": ""}, project.worktree("a"))
    project.git("merge", "a")
    assert project.paw("prune").stdout == "Kept a: it is starting\n"
