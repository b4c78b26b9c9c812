"""What a pack runs on its platform.

    entry script   finds a Python that can run the pack, and becomes it; without one, gives a ready-made result
    supervisor     standard library only: unpacks, keeps the time, ends what is left, and alone writes the result
    worker         finds the student's file, grades it in the sandbox, and hands the report to the supervisor

Each is the last resort of the next, so that the platform gets a valid result whatever fails.
"""
