import { PassThrough } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { relayOutput } from "@/lib/kube/plugin-output";
import { eventually } from "@/test/support/eventually";

function relay() {
  const [stderr, shown] = [new PassThrough().setEncoding("utf8"), [] as string[]];
  const flush = relayOutput(stderr, (line) => shown.push(line));
  return { print: (text: string) => stderr.emit("data", text), shown, flush };
}

test.for([
  "To sign in, use a web browser to open the page https://microsoft.com/devicelogin and enter the code F8K2LMNP9 to authenticate.",
  "Device code: F8K2LMNP9 (valid for 15 minutes)",
  "Your one-time code is A1B2-C3D4",
  "Open https://sso.example.com/activate?user_code=F8K2LMNP9&client_id=k8s",
])("shows the device code in: %s", (prompt) => {
  const { print, shown, flush } = relay();
  print(`${prompt}\npassword: HUNTERTWO\ndevice_code=x7Kq2Lm9Pz4Rt8Vw\n`);
  flush();
  expect(shown).toEqual([prompt, "password: [hidden]", "device_code=[hidden]"]);
});

test("shows a prompt while a spinner keeps turning", async () => {
  const { print, shown } = relay();
  print("Enter WDJB-MJH7\n");
  const spinner = setInterval(() => print("\rwaiting"), 10);
  onTestFinished(() => clearInterval(spinner));
  await eventually(() => expect(shown).toContain("Enter WDJB-MJH7"), { timeout: 5000 });
});
