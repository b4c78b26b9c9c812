"""Downloads from a learning platform in, gradebooks and feedback zips out.

    download.read_download(path) -> Download      a context manager; the types are in `types`
    gradebook.read_gradebook(path) -> Gradebook   `matching` pairs its rows with the download's students
    columns                                       which column gets the grades, and on which scale
    filling.filled(gradebook, changes) -> bytes
    formatting                                    the rows that Moodle's import would damage
    feedback.write_feedback(stream, reports)
    export.write_export(stream, ...)              the grader's own kind of download

This room has no prose: a `Refusal` or a `Reason` is a key in `report/phrases/lms.toml`.
"""
