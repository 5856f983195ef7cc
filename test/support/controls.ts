import { POST } from "./browser.js"

/* Small controls in the manner of component libraries. Each is labelled "Field", and keeps its value in `state`. */

export const form = (control) =>
  `${POST}<script>let state = ""</script>${control}<p><button onclick="post(String(state))">Save</button></p>`

export const COMBOBOX = [
  ...Array.from({ length: 60 }, (_, index) => `Firm ${index}`),
  "East Marlow Foods",
  "Marlow Foods",
  "Twin",
  "Twin",
]

export const combobox = ({ searches, fetches, isVirtual, slips, chosen }) => `
  <div style="width: 300px; border: solid"><span id=chips></span>${
    searches
      ? "<input id=box role=combobox aria-label=Field aria-controls=list>"
      : "<div id=box role=combobox tabindex=0 aria-label=Field aria-controls=list>Choose</div>"
  }</div>
  <div id=list role=listbox hidden aria-multiselectable=${Boolean(chosen)}
    style="position: absolute; left: 320px; width: 200px; height: 200px; overflow: auto"><div id=inner style="position: relative"></div></div>
  <script>
    const chosen = ${JSON.stringify(chosen)}
    let names = ${JSON.stringify(fetches ? [] : COMBOBOX)}
    const offered = () => names.filter((name) => name.toLowerCase().includes((box.value ?? "").toLowerCase()) && !chosen?.includes(name))
    const take = (name) => {
      if (chosen) box.value = "", chosen.push(name)
      else box["value" in box ? "value" : "textContent"] = state = name
      show(false)
    }
    const show = (isOpen) => {
      list.hidden = !isOpen
      box.ariaExpanded = isOpen
      if (chosen) chips.innerHTML = (state = chosen).map((name) => "<b style='display: inline-block'>" + name + "</b>").join("")
      inner.style.height = offered().length * 20 + "px"
      inner.innerHTML = offered().map((name, index) => ${Boolean(isVirtual)} && Math.abs(index * 20 - list.scrollTop - 100) > 140 ? "" :
        "<div role=option id=o" + index + " style='position: absolute; top: " + index * 20 + "px'>" + name + "</div>").join("")
      box.setAttribute("aria-activedescendant", isOpen ? "o0" : "")
    }
    show(false)
    list.onscroll = () => ${Boolean(isVirtual)} && show(!list.hidden)
    list.onclick = ({ target }) => take(offered()[Number(target.id.slice(1)) + ${slips ? 1 : 0}])
    box.onclick = () => show(true)
    box.oninput = async () => {
      if (${Boolean(fetches)}) names = await (await fetch("/names?q=" + box.value)).json()
      show(true)
    }
    box.onkeydown = ({ key }) => {
      if (key === "Enter" && !list.hidden) take(offered()[0])
      if (key === "Backspace" && !box.value) chosen?.pop(), show(!list.hidden)
      if (key === "ArrowDown" || key === "Escape") show(key === "ArrowDown")
    }
  </script>`

export const CALENDAR = `<html lang=de><input id=field aria-label=Field readonly>
  <div id=popup role=dialog hidden style="position: absolute; left: 300px">
    <button class=prev>Zurück</button><span id=heading></span><button class=next>Weiter</button><table role=grid id=days></table>
  </div>
  <script>
    let month = 2
    const draw = () => {
      const first = new Date(2026, month, 1)
      heading.textContent = first.toLocaleDateString("de", { month: "long", year: "numeric" })
      days.innerHTML = Array.from({ length: 42 }, (_, index) => {
        const day = new Date(2026, month, index - first.getDay())
        return (index % 7 ? "" : "<tr>") + "<td data-at=" + +day + " aria-disabled=" + (day.getDate() === 13) + ">" + day.getDate()
      }).join("")
    }
    field.onclick = () => { popup.hidden = false; draw() }
    popup.onclick = ({ target }) => {
      if (target.matches("button")) return month += target.matches(".next") ? 1 : -1, draw()
      const day = new Date(+target.dataset.at)
      field.value = day.toLocaleDateString("de", { dateStyle: "medium" })
      state = [day.getFullYear(), day.getMonth() + 1, day.getDate()].join("-")
      popup.hidden = true
    }
  </script>`

/** By the highest value of each. */
export const sections = (most) => `<div role=group aria-label=Field id=group>
  ${most.map((max) => `<span role=spinbutton tabindex=0 aria-valuemax=${max}>__</span>`).join(" ")}</div>
  <script>
    let keys = ""
    group.addEventListener("focusin", () => { keys = "" })
    group.onkeydown = ({ key, target }) => {
      if (!/^\\d$/.test(key)) return
      target.textContent = keys += key
      state = group.innerText
      if (keys.length === target.ariaValueMax.length) target.nextElementSibling?.focus()
    }
  </script>`

export const SLIDER = `<div id=rail style="width: 400px; height: 20px; background: silver">
    <div id=thumb role=slider tabindex=0 aria-label=Field style="width: 20px; height: 20px; background: blue"></div>
  </div>
  <script>
    const move = (to) => {
      thumb.ariaValueNow = state = Math.max(0, Math.min(100, Math.round(to / 5) * 5))
      thumb.style.marginLeft = state * 4 - 10 + "px"
    }
    move(10)
    thumb.onkeydown = ({ key }) => move(state + ({ ArrowUp: 5, ArrowDown: -5, PageUp: 20, PageDown: -20 }[key] ?? 0))
    rail.onpointermove = rail.onpointerdown = ({ buttons, clientX }) => buttons && move((clientX - rail.offsetLeft) / 4)
  </script>`

export const RADIOS = `<fieldset onchange="state = event.target.value"><legend>Field</legend>
  <label><input type=radio name=by value=post hidden> By post</label><label><input type=radio name=by value=van hidden> By van</label></fieldset>`

/** It hears keys through a field as narrow as a caret, and indents each line that is typed. */
export const EDITOR = `<div style="position: relative; height: 99px" onclick="ear.focus()">
    <textarea id=ear aria-label=Field style="position: absolute; width: 1px; opacity: 0"></textarea><div id=lines>old</div>
  </div>
  <script>
    let isAll = false
    const put = (more) => { lines.textContent = state = (isAll ? "" : lines.textContent) + more; isAll = false }
    ear.onkeydown = ({ key, ctrlKey }) => { isAll = ctrlKey ? isAll || key === "a" : isAll && key !== "ArrowRight" }
    ear.oninput = () => { put(ear.value.replaceAll("\\n", "\\n  ")); ear.value = "" }
    ear.onpaste = ({ clipboardData }) => { const text = clipboardData.getData("text/plain"); put(text) }
    ear.oncopy = ({ clipboardData }) => clipboardData.setData("text/plain", isAll ? lines.textContent : "")
  </script>`
