from retrievers import GOLDEN, RETRIEVERS

# One question, tried by eye. Replace this with the measure that the page describes.
for name, retriever in RETRIEVERS.items():
    first = retriever("Can I cancel an order?")[0]
    print(f"{name}: {first['text'][:60]}")
