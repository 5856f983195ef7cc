// One job on each real application: as ops, and as a person would write it in Playwright. Each gives what the site says of
// the new record, which holds its title.
const fill = (target, value) => ({ op: "fill", target, value })
const button = (name) => ({ role: "button", name })

export const TASKS = {
  /** `url` is a repository's, or any address with the repository's path as its `redirect_to`. */
  gitea: (url) => {
    const { origin, pathname, searchParams } = new URL(url)
    const [login, form] = [`${origin}/user/login`, `${origin}${searchParams.get("redirect_to") ?? pathname}/issues/new`]
    return {
      about: "Gitea: log in, then create issues",
      loginOps: [
        { op: "navigate", url: login },
        fill({ css: "#user_name" }, "${{ input.user }}"),
        fill({ css: "#password" }, "${{ input.password }}"),
        { op: "click", target: button("Sign In") },
      ],
      ops: [
        { op: "navigate", url: form },
        fill({ placeholder: "Title" }, "${{ input.title }}"),
        fill({ css: "textarea[name=content]" }, "It smokes"),
        { op: "click", target: button("Create Issue") },
        { op: "extract", as: "said", target: { css: "#issue-title-display h1" } },
      ],
      logIn: async (page, user, password) => {
        await page.goto(login)
        await page.locator("#user_name").fill(user)
        await page.locator("#password").fill(password)
        await page.getByRole("button", { name: "Sign In" }).click()
        await page.waitForURL((now) => now.href !== login)
      },
      work: async (page, title) => {
        await page.goto(form)
        await page.getByPlaceholder("Title").fill(title)
        await page.locator("textarea[name=content]").fill("It smokes")
        await page.getByRole("button", { name: "Create Issue" }).click()
        return page.locator("#issue-title-display h1").textContent()
      },
    }
  },

  /** `url` is the admin's own. Every admin has groups. */
  django: (url) => {
    const admin = url.replace(/\/?$/, "/")
    const [login, form] = [`${admin}login/?next=${new URL(admin).pathname}`, `${admin}auth/group/add/`]
    return {
      about: "Django admin: log in, then add groups",
      loginOps: [
        { op: "navigate", url: login },
        fill({ label: "Username:" }, "${{ input.user }}"),
        fill({ label: "Password:" }, "${{ input.password }}"),
        { op: "click", target: button("Log in") },
      ],
      ops: [
        { op: "navigate", url: form },
        fill({ label: "Name:" }, "${{ input.title }}"),
        { op: "click", target: button("Save and continue editing") },
        { op: "extract", as: "said", target: { css: "h2", within: { css: "#content" }, nth: 0 } },
      ],
      logIn: async (page, user, password) => {
        await page.goto(login)
        await page.getByLabel("Username:").fill(user)
        await page.getByLabel("Password:").fill(password)
        await page.getByRole("button", { name: "Log in" }).click()
        await page.waitForURL(admin)
      },
      work: async (page, title) => {
        await page.goto(form)
        await page.getByLabel("Name:").fill(title)
        await page.getByRole("button", { name: "Save and continue editing" }).click()
        await page.locator(".messagelist .success").waitFor()
        return page.locator("#content h2").first().textContent()
      },
    }
  },
}
