// Asks before it runs a function of its own. Run it with: node ask.ts (Node.js 22.18 or later)
const call = { tool: "local.shell", args: { command: "echo Hello" }, wait: 55 };

async function ask() {
  for (;;) {
    const response = await fetch(`${process.env.COUNTERSIGN_URL}/api/v1/calls`, {
      method: "POST",
      headers: { Authorization: `Bearer ${process.env.COUNTERSIGN_KEY}` },
      body: JSON.stringify(call),
    });
    const text = await response.text();
    if (response.status === 200) return;
    if (response.status !== 202) throw new Error(text); // 202: it is still waiting for a signature
  }
}

await ask();
console.log("Hello");

export {};
