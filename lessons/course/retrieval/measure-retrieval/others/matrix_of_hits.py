from dataclasses import dataclass

import numpy as np
import retrievers


@dataclass
class Case:
    question: str
    evidence: list

    def hits(self, passages):
        """A row for each passage, and a column for each piece of evidence."""
        table = np.zeros((len(passages), len(self.evidence)), dtype=bool)
        for row, passage in enumerate(passages):
            for column, piece in enumerate(self.evidence):
                is_there = passage["text"].find(piece["quote"]) != -1
                table[row, column] = is_there and piece["source"] == passage["source"]
        return table


def evaluate(retriever, golden, k=3):
    cases = [Case(**each) for each in golden]
    tables = [case.hits(retriever(case.question)[0:k]) for case in cases]
    return dict(
        questions=len(cases),
        missed=tuple(c.question for c, table in zip(cases, tables) if not table.any(axis=0).all()),
        recall=np.mean([table.any(axis=0).mean() for table in tables]),
        mrr=np.mean([1 / (t.any(axis=1).argmax() + 1) if t.any() else 0 for t in tables]),
    )


def passes(scores):
    return not (scores["recall"] < 0.8 or scores["mrr"] < 0.7)


def main():
    for name in sorted(retrievers.RETRIEVERS):
        scores = evaluate(retrievers.RETRIEVERS[name], retrievers.GOLDEN)
        word = ["fail", "pass"][passes(scores)]
        print("%-9s recall %.2f, MRR %.2f, %s" % (name + ":", scores["recall"], scores["mrr"], word))
        for question in scores["missed"]:
            print("   missed:", question)


main()
