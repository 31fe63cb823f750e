"""Corrects guessed layers where the code contradicts a folder's name."""

import re
from collections.abc import Callable, Mapping

from goalgate.config.layers import Role
from goalgate.core.names import counted
from goalgate.source.architecture.layout import USER_INTERFACES, Layout, stem_of
from goalgate.source.cache.store import Store

_KEY = "entry points"
_MOST_NAMED = 3
_FRAMEWORKS = (
    rb"(?m)^(?:from|import) +(?:fastapi|flask|starlette|litestar|sanic|quart|aiohttp|ninja|rest_framework"
    rb"|django\.(?:views|urls|shortcuts|http)|click|typer|aiogram)\b"
)
# A route or a command, an app or router that holds them, or a provider for their parameters.
_ENTRY_POINT = (
    rb"(?m)^\s*@[\w.]*\b(?:route|get|post|put|patch|delete|websocket|command|api_view|message|callback_query)\("
    rb"|\b(?:FastAPI|APIRouter|Flask|Blueprint|Typer|Litestar)\(|^urlpatterns\b|^class \w+\(.*View(?:Set)?\):"
)
_LAMBDA_HANDLER = rb"(?m)^def \w*handler\(\s*event\b[^)]*\bcontext\b"


def with_entry_points_outside(
    layout: Layout, files: Mapping[str, str], read: Callable[[str], bytes], store: Store
) -> tuple[Layout, list[str]]:
    """Routes and commands under a guessed `application` are presentation. Also gives a note that says so."""
    folders = tuple(f"{place}/" for place in layout.guessed if layout.layer_paths[place] == Role.APPLICATION)
    if not folders:
        return layout, []
    candidates = {path: content for path, content in files.items() if path.startswith(folders)}
    known: dict[str, bool] = store.get(_KEY) or {}
    by_content = {
        content: known[content] if content in known else _is_entry_point(read(path))
        for path, content in candidates.items()
    }
    if by_content != known:
        store.put(_KEY, by_content)
    entry_points = [path for path, content in candidates.items() if by_content[content] and not layout.is_test(path)]
    places = sorted({_place_of(path, folders) for path in entry_points})
    if not places:
        return layout, []
    layer_paths = {**layout.layer_paths, **dict.fromkeys(places, Role.PRESENTATION.value)}
    named = ", ".join(map(layout.name_of, places[:_MOST_NAMED]))
    if len(places) > _MOST_NAMED:
        named += f" and {counted(len(places) - _MOST_NAMED, 'other')}"
    note = f"took {named} for presentation, and not application: routes or commands are defined there"
    return layout._replace(layer_paths=layer_paths, guessed=(*dict.fromkeys((*layout.guessed, *places)),)), [note]


def _is_entry_point(source: bytes) -> bool:
    return bool(
        re.search(_LAMBDA_HANDLER, source) or (re.search(_FRAMEWORKS, source) and re.search(_ENTRY_POINT, source))
    )


def _place_of(path: str, folders: tuple[str, ...]) -> str:
    """The outermost folder with a name such as `api` around an entry point; else the module alone."""
    top = next(folder for folder in folders if path.startswith(folder))
    *subfolders, _ = path.removeprefix(top).split("/")
    for depth, name in enumerate(subfolders, 1):
        if name in USER_INTERFACES:
            return top + "/".join(subfolders[:depth])
    return stem_of(path)
