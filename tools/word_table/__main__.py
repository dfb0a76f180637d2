"""Makes the table of word vectors for the practice embeddings. See docs/embeddings.md.

In an environment of its own, from the project's root, with Debian's `wordnet-base` installed:

    pip install numpy scipy onnxruntime huggingface_hub tokenizers==0.23.3 symspellpy==6.10.1
    python -m tools.word_table /usr/share/wordnet

It downloads all-MiniLM-L6-v2. Another processor may round differently, and so make a table that
is as good but not the same.
"""

import argparse
from pathlib import Path

from tools.word_table.fitting import fit, share_rows
from tools.word_table.minilm import MiniLM
from tools.word_table.packing import pack
from tools.word_table.vocabulary import choose
from tools.word_table.wordnet import WordNet

_TABLE = Path(__file__).parents[2] / "lessons/lab/examiner/model/openai/word_table.bin"

parser = argparse.ArgumentParser(prog="python -m tools.word_table")
parser.add_argument("wordnet", type=Path, help="the folder that holds WordNet 3.0's data.noun")
folder = parser.parse_args().wordnet
if not (folder / "data.noun").is_file():
    parser.error(f"{folder} holds no data.noun")

wordnet, model = WordNet(folder), MiniLM("model_quantized")
rows, rare = choose(wordnet, model.words())
share_rows(rows, rare, wordnet, model)
size = _TABLE.write_bytes(pack(rows, fit(rows, wordnet, model)))
spellings = {text for row in rows for text in row.spellings}
print(f"{len(rows):,} rows for {len(spellings):,} spellings, in {size:,} bytes")
