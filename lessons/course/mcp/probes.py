"""What the checks run inside a program's process. Each function travels there alone."""


def load_server(program, customer_id, as_main):
    """Run server.py afresh: as an import would, or as a command from another folder would."""
    import os
    import sys
    import tempfile
    import types
    from pathlib import Path

    from mcp.server import MCPServer

    home = Path(program.__file__).parent
    if not (path := home / "server.py").is_file():
        return {"has_server": False, "transports": []}
    # From here on, a call's output is what it wrote to stdout.
    sys.stderr.write = len
    os.environ["SHOP_CUSTOMER_ID"] = str(customer_id)
    started = []

    def noting(transport):
        async def run(server, **options):
            started.append((transport, server))

        return run

    for transport in ("stdio", "sse", "streamable_http"):
        setattr(MCPServer, f"run_{transport}_async", noting(transport))
    # By the files' names, since to look at each of the libraries' modules takes 10 ms.
    paths = [each.relative_to(home).with_suffix("").parts for each in home.rglob("*.py")]
    names = {
        ".".join(parts[first:]).removesuffix(".__init__")
        for parts in paths
        for first in range(len(parts))
    }
    own = [
        name
        for name in names
        if (found := sys.modules.get(name)) is not program
        and str(getattr(found, "__file__", "")).startswith(f"{home}/")
    ]
    earlier = {name: sys.modules.pop(name) for name in own}
    module = sys.modules["server"] = types.ModuleType("__main__" if as_main else "server")
    module.__file__ = str(path)
    os.chdir(tempfile.mkdtemp() if as_main else home)
    try:
        exec(compile(path.read_text(), path, "exec"), vars(module))
    except SystemExit:
        pass
    finally:
        folder = Path.cwd()
        os.chdir(home)
        os.environ.pop("SHOP_CUSTOMER_ID", None)
        sys.modules.pop("server", None)
        sys.modules.update(earlier)
    server = started[0][1] if started else vars(module).get("server")
    program.__served__ = (server, folder, customer_id)
    return {"has_server": isinstance(server, MCPServer), "transports": [t for t, _ in started]}


async def talk(program, requests):
    """Send the loaded server each request, which is a method of `Client` and its arguments."""
    import logging
    import os
    from pathlib import Path

    from mcp import Client, MCPError

    crashes, answers = [], []

    def note(record):
        error = record.exc_info and record.exc_info[1]
        while error and error.__cause__:
            error = error.__cause__
        crashes.extend([f"{type(error).__name__}: {error}"] if error else [])

    handler = logging.Handler()
    handler.emit = note
    logging.getLogger("mcp").addHandler(handler)
    server, folder, customer_id = program.__served__
    os.chdir(folder)
    os.environ["SHOP_CUSTOMER_ID"] = str(customer_id)
    try:
        async with Client(server) as client:
            for method, *arguments in requests:
                crashes.clear()
                try:
                    answer = (await getattr(client, method)(*arguments)).model_dump(mode="json")
                except MCPError as error:
                    answer = {"is_error": True, "code": error.code, "message": error.message}
                answers.append(answer | {"crash": "".join(crashes[:1])})
    finally:
        os.chdir(Path(program.__file__).parent)
        os.environ.pop("SHOP_CUSTOMER_ID", None)
        logging.getLogger("mcp").removeHandler(handler)
    return answers


def write(program, statement):
    """Change the shop as another program would."""
    import contextlib
    import sqlite3

    with (
        contextlib.closing(sqlite3.connect("shop.db", timeout=0, isolation_level=None)) as shop,
        contextlib.suppress(sqlite3.OperationalError),  # The program may hold a lock.
    ):
        shop.execute(statement)


def variable(program, name):
    import os

    return os.environ.get(name, "")
