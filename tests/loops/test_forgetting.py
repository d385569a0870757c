def test_forgetting_its_trace_removes_the_loop_and_its_file(loop, tools):
    tools.call("forget", id=tools.call("list_loops")["loops"][0]["tid"])
    assert not loop.file.exists() and tools.call("list_loops")["loops"] == []


def test_a_forgotten_step_leaves_the_notes_too(loop, tools):
    loop.fail("grind the beans", "error: the zanzibar mill is jammed", "Oil it")
    loop.compact()
    loop.log("sell quokka toys")
    for word in ("zanzibar", "quokka"):
        tools.call("forget", id=tools.call("mem_recall", q=word, t="trace_steps")["r"][0]["id"])
        assert word not in loop.read()
    assert loop.log().startswith("Logged step 3.")
