# Prints: 1536 dimensions
# Prints: Nearest: Refunds are paid
# Remarks: simulated
from openai import OpenAI

client = OpenAI()
passages = [
    "Parcels are delivered within three working days.",
    "Refunds are paid to the card that you used.",
    "Our shop is closed on public holidays.",
]


def embed(texts):
    response = client.embeddings.create(model="text-embedding-3-small", input=texts)
    return [item.embedding for item in response.data]


vectors = dict(zip(passages, embed(passages), strict=True))
(query,) = embed("When do I get my money back?")
print(len(query), "dimensions")


def similarity(passage):
    return sum(a * b for a, b in zip(query, vectors[passage], strict=True))


print("Nearest:", max(passages, key=similarity))
