from track.research_sources import serve


def answer(request, state):
    return serve("archive", request, state)
