import asyncio
import json
import os
import sys
from pathlib import Path

import server as shop
from guard import run_agent

APPROVED = json.loads(Path(__file__).with_name("approved.json").read_text())
SERVERS = {
    "shop": {"address": shop.server, "trusted": True},
    "parcels": {
        "address": os.environ["PARCELS_URL"],
        "trusted": False,
        "approved": APPROVED["parcels"],
    },
}

question = sys.argv[1] if len(sys.argv) > 1 else "Where is the parcel for order 4?"
print("Answer:", asyncio.run(run_agent(question, SERVERS)))
