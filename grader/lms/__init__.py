"""Downloads from a learning platform in, gradebooks and feedback zips out.

    download.read_download(path, *, exercises=(), exclude=()) -> Download      a context manager
    gradebook.read_gradebook(path, *, column=None, maximum=None, titles=()) -> Gradebook
    gradebook.read_by_exercise(path, exercises, ...) -> dict[str, Gradebook]
    gradebook.fill(gradebook, download, marks, onto=None) -> Filled
    feedback.takes_feedback(download) -> bool
    feedback.write_feedback(stream, reports) -> int

The types are in `types`. This room has no prose: a `Refusal` or a `Reason` is a key in `report/phrases/lms.toml`.
"""
