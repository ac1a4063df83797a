// The people in the log, and one person's history.

import { address, amended, go, refresh } from "../addresses.js";
import { faceOf, get, getInFull, send } from "../api.js";
import { make } from "../dom.js";
import { button, emptyState, growingList, link, pageHeading, row, section, tabs } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";
import { notify, remark } from "../parts/feedback.js";
import { lazyImage } from "../parts/pictures.js";
import { ago, count, nameOf, number } from "../words.js";
import { groupCard, groupHeading, pathOf, visitHistory } from "./shared.js";

const PERSON = { noun: "person", plural: "people", coverOf: faceOf };

export async function peopleView({ query, signal }) {
  const [{ people }, enrichment] = await Promise.all([
    getInFull("/people", signal),
    get("/enrich", {}, signal),
  ]);
  const { enabled, done, total } = enrichment.people;
  if (!people.length) return [pageHeading("People"), nobody(enabled && done >= total, enabled)];
  const showsHidden = Boolean(query.hidden);
  const shown = people.filter(({ hidden }) => hidden === showsHidden);
  const choice = [
    ["Shown", amended({ hidden: null }), !showsHidden],
    ["Hidden", amended({ hidden: 1 }), showsHidden],
  ];
  return [
    pageHeading(
      "People",
      count(shown.length, "person", "people"),
      (showsHidden || shown.length < people.length) && tabs("Which people", choice),
      button("Turn off", askToTurnOff),
    ),
    remark(
      enabled &&
        done < total &&
        `${number(done)} of ${count(total, "frame")} have been searched for faces so far.`,
    ),
    growingList("ul.cards.faces", shown, (person) =>
      groupCard(PERSON, person, person.last_seen && ago(person.last_seen)),
    ),
  ];
}

function askToTurnOff() {
  ask({
    title: "Turn off finding people?",
    content: make("p", "All face data and all names are erased. The frames stay. This cannot be undone."),
    confirm: "Erase and turn off",
    dangerous: true,
    onConfirm: () => send("DELETE", "/people").then(refresh),
  });
}

function nobody(isDone, isOn) {
  const library = link("Open the library", "#/library", { style: "primary" });
  if (isDone)
    return emptyState("person", "No faces were found", "People appear here once a frame shows a clear face.");
  if (isOn)
    return emptyState(
      "person",
      "No faces so far",
      "The library shows how far the search for them has come.",
      library,
    );
  const words =
    "These are other people’s faces, so memex leaves them alone until you turn this on in the library.";
  return emptyState("person", "Finding people is off", words, library);
}

export async function personView({ id, status, signal }) {
  const person = await getInFull(`/people/${id}`, signal);
  const path = pathOf(PERSON, person);
  const hide = () => send("PATCH", path, { hidden: !person.hidden }).then(refresh);
  const forget = () =>
    ask({
      title: `Forget ${nameOf("person", person)}?`,
      content: make(
        "p",
        "Their name and face data are erased. The frames that they are in stay. This cannot be undone.",
      ),
      confirm: "Forget",
      dangerous: true,
      onConfirm: () => send("DELETE", path).then(() => go("#/people", { replace: true })),
    });
  return [
    groupHeading(
      PERSON,
      person,
      count(person.faces, "face"),
      button(person.hidden ? "Show again" : "Hide", hide, { symbol: "eye", "data-focus": "hide" }),
      button("Forget", forget, { symbol: "forget" }),
    ),
    remark(person.hidden && "This person is hidden from the list of people."),
    visitHistory(person, status),
    person.face_list.length > 1 && faces(person.face_list, path),
  ];
}

function faces(list, path) {
  const draw = (face) =>
    make(
      "li",
      make(
        "label",
        make("input", { type: "checkbox", value: face.id }),
        lazyImage(faceOf(face.id), `Face in frame ${face.frame}`),
      ),
    );
  const ticked = () => [...whole.querySelectorAll(":checked")].map(({ value }) => Number(value));
  const split = async () => {
    const other = await send("POST", `${path}/split`, { faces: ticked() });
    notify(["Moved to ", make("a", { href: address(pathOf(PERSON, other)) }, "a new person"), "."]);
    refresh();
  };
  const action = button("These are someone else", split, { disabled: true });
  const whole = section(
    "Faces",
    "Tick any that do not belong.",
    growingList("ul.face-list", list, draw),
    row(action),
  );
  whole.addEventListener("change", () => (action.disabled = !ticked().length));
  return whole;
}
