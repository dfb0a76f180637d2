from lessons.lab.api import Response


def answer(request, state):
    if request.method != "GET" or request.path != "/parcels":
        return None
    seconds = state.get("seconds", 0.9)
    if state.get("is_down") or request.query.get("order") == "6":
        return Response({"error": "The depot did not answer."}, status=502, seconds=seconds)
    place = "at the depot" if request.query.get("order") == "4" else "on the van"
    return Response({"place": state.get("place", place)}, seconds=seconds)
