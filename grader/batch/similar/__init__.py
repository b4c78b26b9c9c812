"""`grader similar`: from a download to `similarity`, and from its answer to a page and a table.

Something that has the sources already, such as a site, needs only these:

    given.read(path) -> Given                        an exercise's given code and its reference
    page.page(comparison, title, language) -> Page   the page, with the Content-Security-Policy that it needs
    table.pairs_csv(comparison) -> str
"""
