"""LTI 1.3: an LMS opens an assignment, lists its students and gets their marks.

registration, keys           how a platform and this site come to trust each other
handshake, claims            a launch, from the login request to a checked message
launch, picker, frames       the pages that the LMS opens
identities, roster           who the LMS's people are here
columns, scores, sender      where marks go, which are owed, and sending them
connection, addresses        every call to a platform
teacher/                     the pages on which a teacher manages all this
"""
