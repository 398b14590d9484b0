// What the laptop says of a plot or a plant, above this phone's shots of it.

const adviceOn = (shot) => shot.fate?.advice ?? shot.advice ?? [];

function drawAnswer(element, said, shots) {
  if (!element.firstChild) element.append(copyOf("answer"));
  const finding = element.querySelector(".finding");
  finding.className = `finding ${said?.tone ?? ""}`;
  finding.querySelector("h2").textContent = said ? `${said.sign} ${said.words}` : shots.length ? "No answer yet" : "No photo yet";
  finding.querySelector(".reason").textContent = said?.reason ?? "";
  finding.querySelector(".more").textContent = said?.more ?? "";

  const latestFirst = [...shots].reverse();
  const advice = shots.length ? adviceOn(latestFirst[0]) : [];
  const retake = element.querySelector(".warning");
  retake.hidden = !advice.length;
  retake.textContent = `Take it again. ${advice.join(" ")}`;
  drawShots(element.querySelector(".shots"), latestFirst, stateOf);
}

function stateOf(shot) {
  if (outbox.isLeaving(shot)) return "Being removed";
  if (shot.fate?.state === "approved") return "Approved";
  if (adviceOn(shot).length) return "Poor";
  return shot.isSent ? "Sent" : "Waiting";
}

// A plant's shot stays in the history, and an approved one in the collection.
const canLeave = (shot) => !outbox.isLeaving(shot) && shot.fate?.state !== "approved" && !(shot.plant && shot.isSent);

function drawShots(element, shots, captionOf) {
  const content = shots.map((shot) => [shot.key, captionOf(shot), shot.outlines]);
  renew(element, content, () => shots.map((shot) => {
    const [figure, picture] = [copyOf("figure"), outlinedPicture(shot)];
    figure.querySelector("span").textContent = captionOf(shot);
    figure.querySelector("button").hidden = !canLeave(shot);
    figure.querySelector("button").onclick = () => {
      const present = outbox.shots.get(shot.key);
      if (present && confirm("Remove this shot?")) outbox.post(outbox.removal(present));
    };
    picture.onclick = () => go({ ...at, screen: "shot", key: shot.key, from: at.screen });
    figure.prepend(picture);
    return figure;
  }));
}

function outlinedPicture({ picture, outlines = [] }) {
  const button = copyOf("picture");
  if (picture) button.querySelector("img").src = picture;
  button.querySelector("path").setAttribute("d", outlines.map((points) => `M${points.join(" ")}Z`).join(""));
  return button;
}
