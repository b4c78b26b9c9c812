"""The limits on size and rate. docs/site.md states them for users."""

from datetime import timedelta

FORM_BYTES = 1_000_000
"""A request's body, unless its route says otherwise."""
REQUEST_BYTES = 256_000_000
"""No route can take more."""

CONNECTIONS = 4000
"""Open at once. Further ones wait."""

SUBMISSION_BYTES = 12_000_000
"""The request that holds a submission. Only a notebook with pictures comes near."""
CODE_BYTES = 1_000_000
"""All files of a submission that are not notebooks."""
FILES = 20
FILE_NAME = 200

SUBMISSIONS = ((60, timedelta(minutes=1)), (600, timedelta(hours=1)))
"""For each person."""
BYTES_A_DAY = 200_000_000
WORK_SECONDS = 15
"""Of the server's own time in a minute, for one student's heavy pages."""
LISTING_CHARACTERS = 60_000
"""Of one file on a page. The download has the rest."""

DRAFTS = 5
"""That the site keeps of one person's exercise. Together they are no larger than a form."""
DRAFT_COPIES_A_MINUTE = 30

TRYOUTS_A_MINUTE = 60
TRYOUT_CHARACTERS = 10_000
"""Of the call, and of the input."""
