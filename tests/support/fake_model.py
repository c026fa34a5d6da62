"""An OpenAI-compatible endpoint that says what it is told to say."""

import json

from support.fake_server import FakeServer, Reply

KEY = "key-for-the-fake-model"


class FakeModel(FakeServer):
    content = '{"findings": []}'
    refused_option = None
    finish_reason = "stop"

    @property
    def variables(self):
        return {"MOSS_REVIEW_LLM_URL": f"{self.url}/v1", "MOSS_REVIEW_LLM_MODEL": "tiny", "MOSS_REVIEW_LLM_KEY": KEY}

    @property
    def prompt(self):
        (request,) = self.requests
        return "".join(message["content"] for message in request.body["messages"])

    def says(self, *findings):
        self.content = json.dumps({"findings": findings})

    def screen(self, request):
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return Reply(401, {"error": {"message": f"Incorrect key: {request.headers['Authorization']}"}})
        if self.refused_option in request.body:
            return Reply(400, {"error": {"message": f"Unsupported parameter: {self.refused_option}"}})
        return None

    def routes(self):
        return [("POST /v1/chat/completions", self._complete)]

    def _complete(self, request):
        message = {"role": "assistant", "content": self.content}
        return Reply(200, {"choices": [{"message": message, "finish_reason": self.finish_reason}]})
