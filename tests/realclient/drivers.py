"""For each real client: how to point it at the scripted model, start it, and put a step of a script in its words."""

import json
from itertools import count

from realclient.script import Delegate, FillContext, Plan, Say, Shell, Tool, Write
from realclient.stage import URL

KEY = "not-a-real-key"
_numbers = count(1)


class ClaudeCode:
    name, program = "claude-code", "claude"

    def configure(self, home, project):
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def arguments(self, prompt, resume):
        allowed = ["--permission-mode", "manual", "--allowedTools", "Bash,Write,mcp__hardwon"]
        return ["-p", prompt, *["--continue"] * resume, *allowed]

    def replies(self, step, project):
        match step:
            case Shell(command):
                return [self._call("Bash", {"command": command})]
            case Tool(name, arguments):
                return [self._call(f"mcp__hardwon__{name}", arguments)]
            case Write(path, content):
                return [self._call("Write", {"file_path": str(project / path), "content": content})]
            case Plan(items):
                created = [self._call("TaskCreate", {"subject": text, "description": "-"}) for text in items]
                states = enumerate(items.values(), 1)
                return created + [self._call("TaskUpdate", {"taskId": str(n), "status": state}) for n, state in states]
            case Delegate(task):
                arguments = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
                return [self._call("Agent", arguments | {"run_in_background": False})]
            case Say(text):
                return [self._message({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")]

    def _call(self, name, arguments):
        block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": name, "input": {}}
        return self._message(block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use")

    def _message(self, block, delta, ending):
        spent = {"usage": {"input_tokens": 1, "output_tokens": 1}}
        opening = {"id": f"msg_{next(_numbers)}", "role": "assistant", "model": "scripted", "content": [], **spent}
        events = {
            "message_start": {"message": opening},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": ending}, **spent},
            "message_stop": {},
        }
        return [{"type": kind, **fields} for kind, fields in events.items()]


class Codex:
    name, program = "codex", "codex"

    def configure(self, home, project):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            'model_provider = "scripted"\n'
            "check_for_update_on_startup = false\n"
            "tools.update_plan.enabled = true\n"
            "analytics.enabled = false\n\n"
            "[model_providers.scripted]\n"
            f'name = "scripted"\nbase_url = "{URL}/v1"\nenv_key = "SCRIPTED_KEY"\nwire_api = "responses"\n'
        )
        return {"SCRIPTED_KEY": KEY}

    def arguments(self, prompt, resume):
        # The flag stands in for the person's review of new hooks, which a headless run cannot give.
        options = ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"]
        return ["exec", *options, *["resume", "--last"] * resume, prompt]

    def replies(self, step, project):
        match step:
            case Shell(command):
                return [self._call("exec_command", {"cmd": command})]
            case Tool(name, arguments):
                return [self._call(f"mcp__hardwon__{name}", arguments)]
            case Write(path, content):
                added = "".join(f"+{line}\n" for line in content.splitlines())
                return [self._call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n")]
            case Plan(items):
                return [self._call("update_plan", {"plan": [{"step": k, "status": v} for k, v in items.items()]})]
            case Delegate(task):
                spawn = {"task_name": "help", "message": task, "fork_turns": "none"}
                return [self._collaborate("spawn_agent", spawn), self._call("exec_command", {"cmd": "sleep 5"})]
            case FillContext():
                return [self._call("exec_command", {"cmd": "true"}, tokens=10_000_000)]
            case Say(text):
                content = [{"type": "output_text", "text": text}]
                return [self._response({"type": "message", "role": "assistant", "content": content})]

    def _call(self, name, arguments, tokens=1):
        source = f"text(await tools.{name}({json.dumps(arguments)}))"
        return self._response(
            {"type": "custom_tool_call", "call_id": f"call_{next(_numbers)}", "name": "exec", "input": source}, tokens
        )

    def _collaborate(self, name, arguments):
        call = {"type": "function_call", "call_id": f"call_{next(_numbers)}", "namespace": "collaboration"}
        return self._response(call | {"name": name, "arguments": json.dumps(arguments)})

    def _response(self, item, tokens=1):
        response = {"id": f"resp_{next(_numbers)}"}
        spent = {"usage": {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response | spent},
        ]


class GeminiCli:
    name, program = "gemini-cli", "gemini"

    def configure(self, home, project):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(settings, indent=2))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY}

    def arguments(self, prompt, resume):
        return ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", *["--resume", "latest"] * resume, "-p", prompt]

    def replies(self, step, project):
        match step:
            case Shell(command):
                return [self._call("run_shell_command", {"command": command})]
            case Tool(name, arguments):
                return [self._call(f"mcp_hardwon_{name}", arguments)]
            case Write(path, content):
                return [self._call("write_file", {"file_path": path, "content": content})]
            case Plan(items):
                return [
                    self._call("write_todos", {"todos": [{"description": k, "status": v} for k, v in items.items()]})
                ]
            case Say(text):
                return [self._chunk({"text": text})]

    def _call(self, name, arguments):
        return self._chunk({"functionCall": {"name": name, "args": arguments}})

    def _chunk(self, part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


class ChatCompletions:
    """A client that speaks OpenAI's Chat Completions. Each names its tools in its own way."""

    shell, server, writer = "bash", "", ("write", "path", "content")

    def replies(self, step, project):
        match step:
            case Shell(command):
                return [self._call(self.shell, {"command": command, "description": "Run it"})]
            case Tool(name, arguments):
                return [self._call(self.server + name, arguments)]
            case Write(path, content):
                tool, path_field, content_field = self.writer
                return [self._call(tool, {path_field: str(project / path), content_field: content})]
            case Say(text):
                return [self._chunks({"content": text}, "stop")]

    def _call(self, name, arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{next(_numbers)}", "type": "function", "function": function}
        return self._chunks({"tool_calls": [call]}, "tool_calls")

    def _chunks(self, delta, ending):
        head = {"id": f"chat_{next(_numbers)}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        spent = {"usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
        return [
            head | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
            head | {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}], **spent},
        ]


class OpenCode(ChatCompletions):
    name = program = client = "opencode"
    server, writer = "hardwon_", ("write", "filePath", "content")

    def configure(self, home, project):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
            "models": {"m": {"limit": {"context": 100_000, "output": 4000}}},
        }
        settings = {"model": "scripted/m", "autoupdate": False, "share": "disabled", "provider": {"scripted": provider}}
        (home / ".config/opencode").mkdir(parents=True)
        (home / ".config/opencode/opencode.json").write_text(json.dumps(settings, indent=2))
        return {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def arguments(self, prompt, resume):
        return ["run", "--auto", *["--continue"] * resume, prompt]


class OpenCode2(OpenCode):
    name = program = "opencode2"
    shell, writer = "shell", ChatCompletions.writer

    def arguments(self, prompt, resume):
        return [*super().arguments(prompt, resume), "--standalone"]

    def replies(self, step, project):
        if isinstance(step, Tool):
            code = f"return await tools.hardwon.{step.name}({json.dumps(step.arguments)})"
            return [self._call("execute", {"code": code})]
        return super().replies(step, project)


class Copilot(ChatCompletions):
    name = program = "copilot"
    server, writer = "hardwon-", ("create", "path", "file_text")

    def configure(self, home, project):
        offline = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        return offline | {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_MODEL": "scripted"}

    def arguments(self, prompt, resume):
        return ["-p", prompt, "--allow-all-tools", *["--continue"] * resume]


class Pi(ChatCompletions):
    name = program = "pi"
    server = "mcp__hardwon__"

    def configure(self, home, project):
        models = [{"id": "m", "contextWindow": 100_000}]
        provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": KEY, "models": models}
        (home / ".pi/agent").mkdir(parents=True)
        (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"scripted": provider}}))
        return {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}

    def arguments(self, prompt, resume):
        return ["--provider", "scripted", "--model", "m", *["--continue"] * resume, "-p", prompt]


DRIVERS = {driver.name: driver for driver in (ClaudeCode(), Codex(), GeminiCli())}
"""The clients that have a to-do list, and that each narrow test runs in."""
EVERY_DRIVER = DRIVERS | {driver.name: driver for driver in (OpenCode(), OpenCode2(), Copilot(), Pi())}
