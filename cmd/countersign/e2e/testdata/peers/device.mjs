// A device that takes push notices. It prints its keys, and then decrypts each line of base64 that it is given.
import { createECDH, randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import ece from "http_ece";

const privateKey = createECDH("prime256v1");
const keys = { p256dh: privateKey.generateKeys("base64url"), auth: randomBytes(16).toString("base64url") };
console.log(JSON.stringify(keys));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(String(ece.decrypt(Buffer.from(line, "base64"), { version: "aes128gcm", privateKey, authSecret: keys.auth })));
}
