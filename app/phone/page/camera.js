// Taking a photo. Android may discard the page while the camera is open, and the photo with it,
// so a note is left that the next start finds.

const CAMERA_NOTE = "camera is open";

function noteCamera(isOpen) {
  try {
    if (isOpen) localStorage.setItem(CAMERA_NOTE, "yes");
    else localStorage.removeItem(CAMERA_NOTE);
  } catch {
    // A browser that keeps nothing can still send from memory.
  }
}

function tellOfLostShot() {
  if (!localStorage.getItem(CAMERA_NOTE)) return;
  noteCamera(false);
  tell("The phone closed this page while the camera was open, so that shot was not kept. Take it again.");
}

// `purpose` is asked as the camera opens, since the sheet may change or go before it closes.
function onPhoto(input, purpose, use) {
  let meant = null;
  input.onclick = () => {
    meant = purpose();
    noteCamera(true);
  };
  input.oncancel = () => {
    meant = null;
    noteCamera(false);
  };
  input.onchange = async () => {
    const [file] = input.files;
    try {
      const given = meant ?? purpose();
      meant = null;
      if (file) await use({ ...given, ...(await reduced(file)) });
    } catch (error) {
      tell(`That shot was not kept. Take it again. ${error.message}`);
    }
    noteCamera(false);
    input.value = "";
  };
}

// Older browsers say nothing when the camera is left without a photo.
addEventListener("pointerdown", () => noteCamera(false));
