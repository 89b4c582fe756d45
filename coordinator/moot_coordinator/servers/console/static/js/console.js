// Every page also works without this script. It names all its modules here, so that they are fetched together.

import "./banner.js";
import "./cards.js";
import "./forms.js";
import "./live.js";
import "./morph.js";
import "./pointer.js";
import "./progress.js";
import "./session.js";
