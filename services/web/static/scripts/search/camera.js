// Taking the photo to search with.

import { make } from "../dom.js";
import { chooseFiles } from "../parts/controls.js";
import { ask } from "../parts/dialogs.js";

export async function takePhoto(onTaken) {
  // A phone's own camera app focuses better, and works over plain HTTP, where getUserMedia does not exist.
  if (!navigator.mediaDevices || matchMedia("(pointer: coarse)").matches) {
    return chooseFiles({ accept: "image/*", capture: "environment" }, onTaken);
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { width: { ideal: 1920 } } })
    .catch((error) => {
      const isRefused = error.name === "NotAllowedError";
      throw new Error(
        isRefused ? "Allow the camera for this page, then try again." : "No camera could be opened.",
      );
    });
  const video = make("video", { autoplay: true, playsinline: true, "aria-label": "What the camera sees" });
  video.srcObject = stream;
  video.muted = true;
  ask({
    title: "Show it to the camera",
    content: video,
    confirm: "Search for this",
    onConfirm: async () => onTaken([await stillOf(video)]),
    onClose: () => stream.getTracks().forEach((track) => track.stop()),
  });
}

async function stillOf(video) {
  if (!video.videoWidth) throw new Error("The camera is still starting. Try again.");
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
}
