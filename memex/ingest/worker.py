"""What an encoding process runs: pickled requests on standard input, answers on standard output.

It first gives its encoder's fingerprint. It answers each request with frames, then None or an error.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress


def main() -> None:
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, signal.SIG_IGN)  # the parent's to handle, or it would blame the file
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a decoder's chatter cannot mix with the answers

    def answer(message: object) -> None:
        pickle.dump(message, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    name, models = pickle.load(sys.stdin.buffer)

    import cv2
    from threadpoolctl import threadpool_limits

    from memex.errors import MemexError
    from memex.ingest.encoding import encode_file
    from memex.media.opening import plain_reasons
    from memex.vision.encoder import Encoder

    cv2.setNumThreads(1)
    threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(5)  # a search that arrives during ingest goes first
    try:
        encoder = Encoder.load(name, models)
    except MemexError as error:
        return answer(error)
    answer(encoder.fingerprint)
    while True:
        path, options = pickle.load(sys.stdin.buffer)
        try:
            with plain_reasons():
                for frame in encode_file(path, options, encoder):
                    answer(frame)
        except MemexError as error:
            answer(error)
        else:
            answer(None)


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):  # the parent is done, or dead
        main()
