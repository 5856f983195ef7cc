// How time and memory grow with the size of a job.
// node bench/scale.mjs [pages] [details]
const asked = process.argv.slice(2)
for (const part of ["pages", "details"])
  if (asked.length === 0 || asked.includes(part)) await import(`./scale/${part}.mjs`)
