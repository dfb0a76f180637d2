from retrievers import GOLDEN, RETRIEVERS

LIMIT = 3
MIN_RECALL = 0.8
MIN_MRR = 0.7


def mean(values):
    return sum(values) / len(values)


def holds(passage, evidence):
    return passage["source"] == evidence["source"] and evidence["quote"] in passage["text"]


def recall(found, evidence):
    """The share of the evidence that some passage holds."""
    return mean([any(holds(passage, piece) for passage in found) for piece in evidence])


def reciprocal_rank(found, evidence):
    for rank, passage in enumerate(found, 1):
        if any(holds(passage, piece) for piece in evidence):
            return 1 / rank
    return 0


def evaluate(retriever, golden, k):
    recalls, ranks, missed = [], [], []
    for case in golden:
        found = retriever(case["question"])[:k]
        recalls.append(recall(found, case["evidence"]))
        ranks.append(reciprocal_rank(found, case["evidence"]))
        if recalls[-1] < 1:
            missed.append(case["question"])
    return {"recall": mean(recalls), "mrr": mean(ranks), "missed": missed}


def passes(scores):
    return scores["recall"] >= MIN_RECALL and scores["mrr"] >= MIN_MRR


for name, retriever in RETRIEVERS.items():
    scores = evaluate(retriever, GOLDEN, LIMIT)
    verdict = "pass" if passes(scores) else "fail"
    print(f"{name}: recall {scores['recall']:.2f}, MRR {scores['mrr']:.2f}, {verdict}")
