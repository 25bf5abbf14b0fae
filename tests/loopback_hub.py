"""A hub on the loopback interface, with the endpoints that `huggingface_hub` 2.9 calls to upload and download.

As on the real one, weights go through Git LFS, a private repository needs the token, and `pipeline_tag` is the card's.
"""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from huggingface_hub import ModelCard

TOKEN = "hf_loopback"
OWNER = "owner"
REPO = r"([\w-]+/[\w-]+)"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private, self.large = {}, set(), {}

    def commit_hash(self, repo):
        return hashlib.sha1(b"".join(self.files[repo].values())).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def route(self):
        path = urlsplit(self.path).path
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_owner = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command == "POST" and not is_owner:
            return self.reply({"error": "Invalid username or password."}, 401)
        for pattern, action in {
            "/api/repos/create": self.create,
            "/api/validate-yaml": lambda: self.reply({}),
            r"/lfs/(\w+)": self.store,
            rf"/api/models/{REPO}/preupload/main": self.preupload,
            rf"/api/models/{REPO}/commit/main": self.commit,
            rf"/api/models/{REPO}/tree/\w+/?(.*)": self.tree,
            rf"/api/models/{REPO}(?:/revision/\w+)?": self.info,
            rf"/{REPO}\.git/info/lfs/objects/batch": self.batch,
            rf"/{REPO}/resolve/\w+/(.+)": self.download,
        }.items():
            if match := re.fullmatch(pattern, path):
                repo = match[1] if REPO in pattern else None
                if repo and (repo not in self.server.files or (repo in self.server.private and not is_owner)):
                    return self.reply({}, 401, {"X-Error-Code": "RepoNotFound"})
                return action(*match.groups())
        return self.reply({}, 404)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def reply(self, content, status=200, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass

    def create(self):
        request = json.loads(self.body)
        repo = f"{request['organization'] or OWNER}/{request['name']}"
        exists = repo in self.server.files
        if not exists:
            self.server.files[repo] = {}
            if request.get("visibility") == "private":
                self.server.private.add(repo)
        self.reply({"url": f"{self.server.url}/{repo}"}, 409 if exists else 200)

    def preupload(self, repo):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = ["lfs" if path.endswith(".safetensors") else "regular" for path in paths]
        self.reply(
            {"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in zip(paths, modes, strict=True)]}
        )

    def batch(self, repo):
        objects = json.loads(self.body)["objects"]
        self.reply(
            {
                "objects": [
                    own | {"actions": {"upload": {"href": f"{self.server.url}/lfs/{own['oid']}"}}} for own in objects
                ]
            }
        )

    def store(self, oid):
        self.server.large[hashlib.sha256(self.body).hexdigest()] = self.body
        self.reply({})

    def commit(self, repo):
        for line in map(json.loads, self.body.splitlines()[1:]):
            file = line["value"]
            is_large = line["key"] == "lfsFile"
            self.server.files[repo][file["path"]] = (
                self.server.large[file["oid"]] if is_large else base64.b64decode(file["content"])
            )
        commit = self.server.commit_hash(repo)
        self.reply({"commitUrl": f"{self.server.url}/{repo}/commit/{commit}", "commitOid": commit})

    def info(self, repo):
        files = self.server.files[repo]
        card = ModelCard(files["README.md"].decode()).data.to_dict() if "README.md" in files else {}
        siblings = [{"rfilename": name} for name in files]
        self.reply({"id": repo, "sha": self.server.commit_hash(repo), "siblings": siblings, **card})

    def tree(self, repo, folder):
        if folder:
            return self.reply({}, 404, {"X-Error-Code": "EntryNotFound"})
        files = self.server.files[repo].items()
        return self.reply(
            [
                {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                for name, data in files
            ]
        )

    def download(self, repo, name):
        headers = {"X-Repo-Commit": self.server.commit_hash(repo)}
        if (data := self.server.files[repo].get(name)) is None:
            return self.reply({}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        return self.reply(data, 200, headers | {"ETag": f'"{hashlib.sha256(data).hexdigest()}"'})
