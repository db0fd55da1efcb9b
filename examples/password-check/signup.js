// Blocks the form's submission until the filter has loaded and does not contain the password.
import { readFilter } from "./ccbf.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const password = /** @type {HTMLInputElement} */ (document.querySelector("#password"));
const message = /** @type {HTMLElement} */ (document.querySelector("#message"));
const button = /** @type {HTMLButtonElement} */ (document.querySelector("button"));

/** @type {Awaited<ReturnType<typeof readFilter>> | undefined} */
let commonPasswords;

/** Updates the message, and returns whether the password may be submitted. */
function validatePassword() {
  if (!commonPasswords) return false;
  const isCommon = password.value !== "" && commonPasswords.has(password.value);
  message.textContent = isCommon ? "This password is too common. Please choose another." : "";
  password.ariaInvalid = String(isCommon);
  return !isCommon;
}

password.addEventListener("input", validatePassword);
form.addEventListener("submit", (event) => {
  if (validatePassword()) return;
  event.preventDefault();
  password.focus();
});

try {
  const response = await fetch("passwords.ccbf");
  if (!response.ok) throw new Error(`passwords.ccbf: HTTP ${response.status}`);
  commonPasswords = await readFilter(await response.arrayBuffer());
  validatePassword();
  button.disabled = false;
} catch (error) {
  message.textContent = "The password check could not be loaded. Please reload the page.";
  console.error(error);
}
