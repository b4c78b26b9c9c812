"""Which programs of a class are more alike than chance explains, and why. It reads no files and runs no code.

    compare.compare(works, given) -> Similarities      scores, pairs that stand out, clusters
    evidence.explain(match) -> PairEvidence              the matching lines of two programs, and the reasons

A program becomes a set of traits (`profile`): fragments of its normal form (`normal`, `fragments`), and what its text
shows (`surface`). A trait counts for how rare it is in the class (`index`), and a pair for how far it stands out from
each one's other neighbours (`signals`, `scoring`). Short programs are scored by whose copy each could be (`sources`).
"""
