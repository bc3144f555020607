"""Keeping a version, comparing it with an edit, and timing both."""

from tools.workbench.setup_file import from_file


def click(user, name):
    user.page.get_by_role("button", name=name, exact=True).click()


def test_a_kept_version_is_compared_timed_and_back_after_a_reload(visit, address):
    user = visit(f"{address}/workbench")
    user.sees("Matches NumPy")
    page, original = user.page, user.source
    summary, times = page.locator(".versions .summary"), page.locator(".versions .times")
    click(user, "Keep this version")
    page.wait_for_function("Object.keys(localStorage).some(k => k.startsWith('kernelscope kept'))")
    user.write(original.replace("barrier(CLK_LOCAL_MEM_FENCE);", "// <b>no barrier</b>"))
    user.run()
    assert ["Race" in each for each in summary.locator("tr:nth-child(2) td").all_inner_texts()] == [
        False,
        True,
    ]
    assert page.locator(".listing .new code").inner_text().strip() == "// <b>no barrier</b>"

    sizes = page.get_by_role("textbox", name="Time at these sizes")
    sizes.fill("rows=50, columns=70")
    with user.whole_run():
        sizes.press("Enter")
    click(user, "Time both")
    kept, racy = (times.locator("tr").nth(n).inner_text() for n in range(2))
    assert ("GB/s" in kept, "GB/s" in racy, "Wrong" in racy) == (True, False, True)
    sizes.fill("rows=51, columns=70")
    sizes.press("Enter")
    times.wait_for(state="detached")

    user.reload()
    user.run()
    summary.filter(has_text="Not run").wait_for()
    assert "barrier(CLK" in page.locator(".listing .gone code").inner_text()
    click(user, "Run the kept version")
    summary.filter(has_text="Matches NumPy").wait_for()
    with page.expect_download() as download:
        click(user, "Download")
    assert [*from_file(download.value.path().read_bytes()).files.values()] == [original]
    click(user, "Forget")
    page.wait_for_function("!Object.keys(localStorage).some(k => k.startsWith('kernelscope kept'))")
