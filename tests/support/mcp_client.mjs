// The official TypeScript client, driven by JSON lines: {id, tool, arguments}, or {id, abort: true}.
// Arguments: the folder that the client is installed in, the protocol revision, and the server as JSON.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [folder, revision, described] = process.argv.slice(2);
const require = createRequire(join(folder, "package.json"));
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const { url, token, command, args } = JSON.parse(described);
const transport = url
  ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
  : new StdioClientTransport({ command, args, env: process.env });
const client = new Client(
  { name: "moot-tests", version: "1" },
  revision < "2026" ? { supportedProtocolVersions: [revision] } : { versionNegotiation: { mode: { pin: revision } } },
);
const say = (message) => console.log(JSON.stringify(message));

await client.connect(transport);
const { tools } = await client.listTools();
say({ revision: client.getNegotiatedProtocolVersion(), tools });

const aborts = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, abort, tool, arguments: given } = JSON.parse(line);
  if (abort) {
    aborts.get(id).abort();
    continue;
  }
  aborts.set(id, new AbortController());
  const progress = [];
  const options = { signal: aborts.get(id).signal, onprogress: (each) => progress.push([each.progress, each.message]) };
  client.callTool({ name: tool, arguments: given }, options).then(
    (result) => say({ id, result, progress }),
    (error) => say({ id, failure: String(error) }),
  );
}
await client.close();
