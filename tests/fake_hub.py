"""A stand-in for the Hugging Face Hub on the loopback address, with as much of its API as pushing and loading use."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})  # id -> name -> content
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})

    def files(self, revision="main"):
        return self.commits[self.branches.get(revision, revision)]

    def commit(self, files, branch="main"):
        self.branches[branch] = id = f"{len(self.commits):040x}"
        self.commits[id] = files
        return id


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos, self.url = {}, f"http://127.0.0.1:{self.server_port}"
        self.failures = {}  # (method, file name) -> the status to answer with


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, content, status=200, headers=()):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        path, repos = unquote(urlsplit(self.path).path), self.server.repos
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path == "/api/validate-yaml":
            return self.answer({})
        if path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request['organization']}/{request['name']}"
            status = 409 if name in repos else 200
            repos.setdefault(name, Repo(request.get("private") or request.get("visibility") == "private"))
            return self.answer({"url": f"{self.server.url}/{name}"}, status)
        found = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/([^/]+)/?(.*))?", path)
        if not found or found[1] not in repos:
            return self.answer({}, 404, {"X-Error-Code": "RepoNotFound"})
        repo, action, revision, name = repos[found[1]], found[2] or "revision", found[3] or "main", found[4]
        if action == "branch":
            repo.branches[revision] = repo.branches["main"]
            return self.answer({})
        if (id := repo.branches.get(revision, revision)) not in repo.commits:
            return self.answer({}, 404, {"X-Error-Code": "RevisionNotFound"})
        files = repo.files(id)
        if action == "revision":
            siblings = [{"rfilename": name} for name in files]
            return self.answer({"id": found[1], "sha": id, "private": repo.private, "siblings": siblings})
        if action == "commits":
            commit = {"authors": [], "date": "2026-01-01T00:00:00.000Z", "title": "", "message": ""}
            return self.answer([commit | {"id": id} for id in reversed(repo.commits)])
        if action == "tree" and not name:
            return self.answer([{"type": "file", "path": n, "size": len(c), "oid": id} for n, c in files.items()])
        if action == "preupload":
            asked = json.loads(body)["files"]
            return self.answer({"files": [file | {"uploadMode": "regular", "shouldIgnore": False} for file in asked]})
        if action == "commit":
            id = repo.commit(changed(files, map(json.loads, body.splitlines())), revision)
            return self.answer({"commitOid": id, "commitUrl": f"{self.server.url}/{found[1]}/commit/{id}"})
        if status := self.server.failures.get((self.command, name)):
            return self.answer({}, status)
        if name not in files:
            return self.answer({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": id})
        return self.answer(files[name], headers={"X-Repo-Commit": id, "ETag": hashlib.sha1(files[name]).hexdigest()})

    do_HEAD = do_POST = do_GET


def changed(files, operations):
    files = dict(files)
    for operation in operations:
        if operation["key"] == "file":
            files[operation["value"]["path"]] = base64.b64decode(operation["value"]["content"])
        elif operation["key"] == "deletedFile":
            del files[operation["value"]["path"]]
    return files
