import { expect } from "vitest"

/** The ref on the first line of an outline that has this text. */
export const refTo = (page, text) => {
  const line = page.split("\n").find((each) => each.includes(text) && !each.startsWith("gone"))
  expect(line, `${text} in\n${page}`).toMatch(/\[ref=e\d+\]$/)
  return { ref: /e\d+(?=\]$)/.exec(line)[0] }
}

export const PASSWORD = "plum-orchard-42"

/** A customer is added behind a login. The page's one button has the name that `site.button` gives. */
export const CRM = {
  "/": `<title>Log in</title><form method=post action=/login><label>Password <input name=password type=password></label><button>Log in</button></form>`,
  "/login": ({ body }) =>
    body === `password=${PASSWORD}`
      ? { status: 303, headers: { location: "/new", "set-cookie": "sid=k3J9xQ7vLp2ZmW8rT5yB; HttpOnly" } }
      : { status: 403 },
  "/new": ({ headers }) =>
    `<h1>New customer</h1><p>You are ${headers.cookie}, by ${PASSWORD}</p>
     <form method=post action=/add><label>Name <input name=name></label><button>Save</button></form>`,
  "/add": ({ body }) => `<p role=status>The customer was added.</p><p>Number <b>${body.length}</b></p>`,
}
