// A button with a challenge, or with options for a new passkey, has the passkey answer before its form is sent.

function answer({ challenge, create, origin }) {
  if (origin !== location.origin) throw new Error(`Passkeys work only at ${origin || "an https address with a host name"}.`);
  if (!window.PublicKeyCredential?.parseRequestOptionsFromJSON) throw new Error("This browser is too old for passkeys here.");
  return create
    ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(JSON.parse(create)) })
    : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON({ challenge, userVerification: "required" }) });
}

function base64url(bytes) {
  if (!bytes) return undefined;
  const view = ArrayBuffer.isView(bytes) ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes);
  return btoa(String.fromCharCode(...view)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

// A password manager hands over an object of its own making, whose toJSON may be missing or throw.
function asJSON({ id, rawId, response }) {
  const parts = ["clientDataJSON", "attestationObject", "authenticatorData", "signature", "userHandle"];
  return JSON.stringify({ id, rawId: base64url(rawId), type: "public-key", response: Object.fromEntries(parts.map((part) => [part, base64url(response[part])])) });
}

const excuses = { NotAllowedError: "No passkey was used, so nothing was done.", InvalidStateError: "This device has a passkey for you already." };

// Before htmx sees the event.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (!button?.dataset || !("origin" in button.dataset) || form.elements.passkey) return;
  event.preventDefault();
  event.stopPropagation();
  form.classList.add("htmx-request"); // no live update replaces it meanwhile
  try {
    const field = Object.assign(document.createElement("input"), { type: "hidden", name: "passkey", value: asJSON(await answer(button.dataset)) });
    if (!form.isConnected) throw new Error("Another card was opened meanwhile, so nothing was signed.");
    form.classList.remove("htmx-request");
    form.append(field);
    form.requestSubmit(button);
    field.remove();
  } catch (error) {
    form.classList.remove("htmx-request");
    const text = excuses[error.name] ?? error.message;
    const notice = Object.assign(document.createElement("p"), { textContent: text });
    const { origin } = button.dataset;
    if (origin && origin !== location.origin) notice.append(Object.assign(document.createElement("a"), { href: origin + location.pathname, textContent: "Go there" }));
    document.getElementById("announcer").replaceChildren(notice);
  }
}, true);
