const FRAMEWORK_NAME =
  /^(css|sc|jsx|jss|svelte|astro|ember|ext-gen|ext-comp|yui|gwt-uid|radix|headlessui|react-select|react-aria|mui|mat-[a-z-]+|cdk-[a-z-]+|rc[_-][a-z]+|ui-id|a-autoid|j_idt?|ng-tns|select2-[a-z0-9]{4})[-_:]?(?=.*[\dA-Z:])|^(css|sc|svelte)-[a-z]{5,8}$|^[:«_]r_?[0-9a-z]+[:»_]$/

const isRandom = (token: string): boolean => {
  if (/\d{4}/.test(token) || (/^[0-9a-f]{6,}$/i.test(token) && /\d/.test(token))) return true
  const changes = token.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0
  const humps = token.match(/[a-z](?=[A-Z])/g)?.length ?? 0
  return (
    (token.length >= 5 && changes >= 3) ||
    (token.length >= 5 && humps + changes >= 2 && token.length / (humps + changes + 1) < 2.6)
  )
}

/** Whether an id, a class, a path segment or a query value was likely made up by a build, a session or a database. */
export const looksGenerated = (value: string): boolean =>
  FRAMEWORK_NAME.test(value) || value.split(/[^a-z0-9]+/i).some(isRandom)
