"""Every name that some runtime gives to a script. Most are taken from the `globals` package on npm (17.15, MIT).

`library.py` has the short list of those that a project seldom defines for itself. These are only for telling that a
name which nothing binds may still have a value.
"""

RUNTIME_GLOBALS = frozenset(
    """
    $ AI AICreateMonitor AITextSession AbortController AbortPaymentEvent AbortSignal AbsoluteOrientationSensor
    AbstractRange Accelerometer ActiveXObject AggregateError AnalyserNode Animation AnimationEffect AnimationEvent
    AnimationPlaybackEvent AnimationTimeline Array ArrayBuffer AsyncDisposableStack Atomics Attr Audio AudioBuffer
    AudioBufferSourceNode AudioContext AudioData AudioDecoder AudioDestinationNode AudioEncoder AudioListener
    AudioNode AudioParam AudioParamMap AudioPlaybackStats AudioProcessingEvent AudioScheduledSourceNode AudioSession
    AudioSinkInfo AudioWorklet AudioWorkletGlobalScope AudioWorkletNode AudioWorkletProcessor
    AuthenticatorAssertionResponse AuthenticatorAttestationResponse AuthenticatorResponse BackgroundFetchEvent
    BackgroundFetchManager BackgroundFetchRecord BackgroundFetchRegistration BackgroundFetchUpdateUIEvent BarProp
    BarcodeDetector BaseAudioContext BatteryManager BeforeUnloadEvent BigInt BigInt64Array BigUint64Array
    BiquadFilterNode Blob BlobEvent Bluetooth BluetoothCharacteristicProperties BluetoothDevice
    BluetoothRemoteGATTCharacteristic BluetoothRemoteGATTDescriptor BluetoothRemoteGATTServer
    BluetoothRemoteGATTService BluetoothUUID Boolean BroadcastChannel BrowserCaptureMediaStreamTrack Buffer
    BuildError BuildMessage Bun ByteLengthQueuingStrategy CDATASection CSPViolationReportBody CSS CSSAnimation
    CSSConditionRule CSSContainerRule CSSCounterStyleRule CSSFontFaceDescriptors CSSFontFaceRule
    CSSFontFeatureValuesRule CSSFontPaletteValuesRule CSSFunctionDeclarations CSSFunctionDescriptors CSSFunctionRule
    CSSGroupingRule CSSImageValue CSSImportRule CSSKeyframeRule CSSKeyframesRule CSSKeywordValue CSSLayerBlockRule
    CSSLayerStatementRule CSSMarginRule CSSMathClamp CSSMathInvert CSSMathMax CSSMathMin CSSMathNegate
    CSSMathProduct CSSMathSum CSSMathValue CSSMatrixComponent CSSMediaRule CSSNamespaceRule CSSNestedDeclarations
    CSSNumericArray CSSNumericValue CSSPageDescriptors CSSPageRule CSSPerspective CSSPositionTryDescriptors
    CSSPositionTryRule CSSPositionValue CSSPropertyRule CSSPseudoElement CSSRotate CSSRule CSSRuleList CSSScale
    CSSScopeRule CSSSkew CSSSkewX CSSSkewY CSSStartingStyleRule CSSStyleDeclaration CSSStyleProperties CSSStyleRule
    CSSStyleSheet CSSStyleValue CSSSupportsRule CSSTransformComponent CSSTransformValue CSSTransition CSSTranslate
    CSSUnitValue CSSUnparsedValue CSSVariableReferenceValue CSSViewTransitionRule Cache CacheStorage
    CanMakePaymentEvent CanvasCaptureMediaStream CanvasCaptureMediaStreamTrack CanvasGradient CanvasPaintEvent
    CanvasPattern CanvasRenderingContext2D CaptureController CaretPosition ChannelMergerNode ChannelSplitterNode
    ChapterInformation CharacterBoundsUpdateEvent CharacterData Client Clients Clipboard ClipboardChangeEvent
    ClipboardEvent ClipboardItem CloseEvent CloseWatcher CommandEvent Comment CompositionEvent CompressionStream
    ConstantSourceNode ContentVisibilityAutoStateChangeEvent ConvolverNode CookieChangeEvent CookieDeprecationLabel
    CookieStore CookieStoreManager CountQueuingStrategy CrashReportContext CreateMonitor Credential
    CredentialsContainer CropTarget Crypto CryptoKey CustomElementRegistry CustomEvent CustomStateSet DOMError
    DOMException DOMImplementation DOMMatrix DOMMatrixReadOnly DOMParser DOMPoint DOMPointReadOnly DOMQuad DOMRect
    DOMRectList DOMRectReadOnly DOMStringList DOMStringMap DOMTokenList DataTransfer DataTransferItem
    DataTransferItemList DataView Date DecompressionStream DedicatedWorkerGlobalScope DelayNode
    DelegatedInkTrailPresenter Deno DeviceMotionEvent DeviceMotionEventAcceleration DeviceMotionEventRotationRate
    DeviceOrientationEvent DevicePosture DigitalCredential DisposableStack Document DocumentFragment
    DocumentPictureInPicture DocumentPictureInPictureEvent DocumentTimeline DocumentTouch DocumentType DragEvent
    DynamicsCompressorNode EditContext Element ElementGeometryUpdateEvent ElementImage ElementInternals
    EncodedAudioChunk EncodedVideoChunk Error ErrorEvent EvalError Event EventCounts EventSource EventTarget
    ExtendableCookieChangeEvent ExtendableEvent ExtendableMessageEvent External EyeDropper FeaturePolicy
    FederatedCredential Fence FencedFrameConfig FetchEvent FetchLaterResult File FileList FileReader FileReaderSync
    FileSystem FileSystemDirectoryEntry FileSystemDirectoryHandle FileSystemDirectoryReader FileSystemEntry
    FileSystemFileEntry FileSystemFileHandle FileSystemHandle FileSystemObserver FileSystemSyncAccessHandle
    FileSystemWritableFileStream FinalizationRegistry Float16Array Float32Array Float64Array FocusEvent FontData
    FontFace FontFaceSet FontFaceSetLoadEvent FormData FormDataEvent FragmentDirective Function GPU GPUAdapter
    GPUAdapterInfo GPUBindGroup GPUBindGroupLayout GPUBuffer GPUBufferUsage GPUCanvasContext GPUColorWrite
    GPUCommandBuffer GPUCommandEncoder GPUCompilationInfo GPUCompilationMessage GPUComputePassEncoder
    GPUComputePipeline GPUDevice GPUDeviceLostInfo GPUError GPUExternalTexture GPUInternalError GPUMapMode
    GPUOutOfMemoryError GPUPipelineError GPUPipelineLayout GPUQuerySet GPUQueue GPURenderBundle
    GPURenderBundleEncoder GPURenderPassEncoder GPURenderPipeline GPUSampler GPUShaderModule GPUShaderStage
    GPUSupportedFeatures GPUSupportedLimits GPUTexture GPUTextureUsage GPUTextureView GPUUncapturedErrorEvent
    GPUValidationError GainNode Gamepad GamepadAxisMoveEvent GamepadButton GamepadButtonEvent GamepadEvent
    GamepadHapticActuator GamepadPose Geolocation GeolocationCoordinates GeolocationPosition
    GeolocationPositionError GravitySensor Gyroscope HID HIDConnectionEvent HIDDevice HIDInputReportEvent
    HTMLAllCollection HTMLAnchorElement HTMLAreaElement HTMLAudioElement HTMLBRElement HTMLBaseElement
    HTMLBodyElement HTMLButtonElement HTMLCameraElement HTMLCanvasElement HTMLCollection HTMLDListElement
    HTMLDataElement HTMLDataListElement HTMLDetailsElement HTMLDialogElement HTMLDirectoryElement HTMLDivElement
    HTMLDocument HTMLElement HTMLEmbedElement HTMLFencedFrameElement HTMLFieldSetElement HTMLFontElement
    HTMLFormControlsCollection HTMLFormElement HTMLFrameElement HTMLFrameSetElement HTMLGeolocationElement
    HTMLHRElement HTMLHeadElement HTMLHeadingElement HTMLHtmlElement HTMLIFrameElement HTMLImageElement
    HTMLInputElement HTMLInstallElement HTMLLIElement HTMLLabelElement HTMLLegendElement HTMLLinkElement
    HTMLMapElement HTMLMarqueeElement HTMLMediaElement HTMLMenuElement HTMLMetaElement HTMLMeterElement
    HTMLMicrophoneElement HTMLModElement HTMLOListElement HTMLObjectElement HTMLOptGroupElement HTMLOptionElement
    HTMLOptionsCollection HTMLOutputElement HTMLParagraphElement HTMLParamElement HTMLPictureElement HTMLPreElement
    HTMLProgressElement HTMLQuoteElement HTMLRewriter HTMLScriptElement HTMLSelectElement HTMLSelectedContentElement
    HTMLSlotElement HTMLSourceElement HTMLSpanElement HTMLStyleElement HTMLTableCaptionElement HTMLTableCellElement
    HTMLTableColElement HTMLTableElement HTMLTableRowElement HTMLTableSectionElement HTMLTemplateElement
    HTMLTextAreaElement HTMLTimeElement HTMLTitleElement HTMLTrackElement HTMLUListElement HTMLUnknownElement
    HTMLUserMediaElement HTMLVideoElement HashChangeEvent Headers Highlight HighlightRegistry History IDBCursor
    IDBCursorWithValue IDBDatabase IDBFactory IDBIndex IDBKeyRange IDBObjectStore IDBOpenDBRequest IDBRecord
    IDBRequest IDBTransaction IDBVersionChangeEvent IIRFilterNode IdentityCredential IdentityCredentialError
    IdentityProvider IdleDeadline IdleDetector Image ImageBitmap ImageBitmapRenderingContext ImageCapture ImageData
    ImageDecoder ImageTrack ImageTrackList Infinity Ink InputDeviceCapabilities InputDeviceInfo InputEvent
    InstallEvent InstallResultEvent InstallTrigger Int16Array Int32Array Int8Array IntegrityViolationReportBody
    InteractionContentfulPaint InterestEvent IntersectionObserver IntersectionObserverEntry Intl Iterator JSON
    Keyboard KeyboardEvent KeyboardLayoutMap KeyframeEffect LanguageDetector LanguageModel LargestContentfulPaint
    LaunchParams LaunchQueue LayoutShift LayoutShiftAttribution LinearAccelerationSensor Loader Location Lock
    LockManager MIDIAccess MIDIConnectionEvent MIDIInput MIDIInputMap MIDIMessageEvent MIDIOutput MIDIOutputMap
    MIDIPort MSStream Map Math MathMLAnchorElement MathMLElement MediaCapabilities MediaCapabilitiesInfo
    MediaDeviceInfo MediaDevices MediaElementAudioSourceNode MediaEncryptedEvent MediaError MediaKeyError
    MediaKeyMessageEvent MediaKeySession MediaKeyStatusMap MediaKeySystemAccess MediaKeys MediaList MediaMetadata
    MediaQueryList MediaQueryListEvent MediaRecorder MediaRecorderErrorEvent MediaSession MediaSource
    MediaSourceHandle MediaStream MediaStreamAudioDestinationNode MediaStreamAudioSourceNode MediaStreamEvent
    MediaStreamTrack MediaStreamTrackAudioSourceNode MediaStreamTrackAudioStats MediaStreamTrackEvent
    MediaStreamTrackGenerator MediaStreamTrackProcessor MediaStreamTrackVideoStats MessageChannel MessageEvent
    MessagePort MimeType MimeTypeArray ModelContext ModelGenericSession ModelManager MouseEvent MutationEvent
    MutationObserver MutationRecord NaN NamedNodeMap NavigateEvent Navigation NavigationActivation
    NavigationCurrentEntryChangeEvent NavigationDestination NavigationHistoryEntry NavigationPrecommitController
    NavigationPreloadManager NavigationTransition Navigator NavigatorLogin NavigatorManagedData NavigatorUAData
    NetworkInformation Node NodeFilter NodeIterator NodeList NodeRange NotRestoredReasonDetails NotRestoredReasons
    Notification NotificationEvent NotifyPaintEvent Number OTPCredential Object Observable
    OfflineAudioCompletionEvent OfflineAudioContext OffscreenCanvas OffscreenCanvasRenderingContext2D OpaqueRange
    Option OrientationSensor Origin OscillatorNode OverconstrainedError PERSISTENT PageRevealEvent PageSwapEvent
    PageTransitionEvent PaintRenderingContext2D PaintSize PaintWorkletGlobalScope PannerNode PasswordCredential
    Path2D PaymentAddress PaymentManager PaymentMethodChangeEvent PaymentRequest PaymentRequestEvent
    PaymentRequestUpdateEvent PaymentResponse Performance PerformanceElementTiming PerformanceEntry
    PerformanceEventTiming PerformanceLongAnimationFrameTiming PerformanceLongTaskTiming PerformanceMark
    PerformanceMarkConditional PerformanceMeasure PerformanceNavigation PerformanceNavigationTiming
    PerformanceObserver PerformanceObserverEntryList PerformancePaintTiming PerformanceResourceTiming
    PerformanceScriptTiming PerformanceServerTiming PerformanceSoftNavigation PerformanceTiming
    PerformanceTimingConfidence PeriodicSyncEvent PeriodicSyncManager PeriodicWave PermissionStatus Permissions
    PermissionsPolicy PictureInPictureEvent PictureInPictureWindow Plugin PluginArray PointerEvent PopStateEvent
    Presentation PresentationAvailability PresentationConnection PresentationConnectionAvailableEvent
    PresentationConnectionCloseEvent PresentationConnectionList PresentationReceiver PresentationRequest
    PressureObserver PressureRecord ProcessingInstruction Profiler ProgressEvent Promise PromiseRejectionEvent
    ProtectedAudience Proxy PublicKeyCredential PushEvent PushManager PushMessageData PushSubscription
    PushSubscriptionChangeEvent PushSubscriptionOptions QuotaExceededError RTCCertificate RTCDTMFSender
    RTCDTMFToneChangeEvent RTCDataChannel RTCDataChannelEvent RTCDtlsTransport RTCEncodedAudioFrame
    RTCEncodedVideoFrame RTCError RTCErrorEvent RTCIceCandidate RTCIceCandidatePair RTCIceTransport
    RTCPeerConnection RTCPeerConnectionIceErrorEvent RTCPeerConnectionIceEvent RTCRtpReceiver RTCRtpScriptTransform
    RTCRtpScriptTransformer RTCRtpSender RTCRtpTransceiver RTCSctpTransport RTCSessionDescription RTCStatsReport
    RTCTrackEvent RTCTransformEvent RadioNodeList Range RangeError ReadableByteStreamController ReadableStream
    ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader
    ReferenceError Reflect RegExp RelativeOrientationSensor RemotePlayback ReportBody ReportingObserver Request
    ResizeObserver ResizeObserverEntry ResizeObserverSize ResolveError ResolveMessage Response RestrictionTarget
    SVGAElement SVGAngle SVGAnimateElement SVGAnimateMotionElement SVGAnimateTransformElement SVGAnimatedAngle
    SVGAnimatedBoolean SVGAnimatedEnumeration SVGAnimatedInteger SVGAnimatedLength SVGAnimatedLengthList
    SVGAnimatedNumber SVGAnimatedNumberList SVGAnimatedPreserveAspectRatio SVGAnimatedRect SVGAnimatedString
    SVGAnimatedTransformList SVGAnimationElement SVGCircleElement SVGClipPathElement
    SVGComponentTransferFunctionElement SVGDefsElement SVGDescElement SVGElement SVGEllipseElement SVGFEBlendElement
    SVGFEColorMatrixElement SVGFEComponentTransferElement SVGFECompositeElement SVGFEConvolveMatrixElement
    SVGFEDiffuseLightingElement SVGFEDisplacementMapElement SVGFEDistantLightElement SVGFEDropShadowElement
    SVGFEFloodElement SVGFEFuncAElement SVGFEFuncBElement SVGFEFuncGElement SVGFEFuncRElement
    SVGFEGaussianBlurElement SVGFEImageElement SVGFEMergeElement SVGFEMergeNodeElement SVGFEMorphologyElement
    SVGFEOffsetElement SVGFEPointLightElement SVGFESpecularLightingElement SVGFESpotLightElement SVGFETileElement
    SVGFETurbulenceElement SVGFilterElement SVGForeignObjectElement SVGGElement SVGGeometryElement
    SVGGradientElement SVGGraphicsElement SVGImageElement SVGLength SVGLengthList SVGLineElement
    SVGLinearGradientElement SVGMPathElement SVGMarkerElement SVGMaskElement SVGMatrix SVGMetadataElement SVGNumber
    SVGNumberList SVGPathElement SVGPatternElement SVGPoint SVGPointList SVGPolygonElement SVGPolylineElement
    SVGPreserveAspectRatio SVGRadialGradientElement SVGRect SVGRectElement SVGSVGElement SVGScriptElement
    SVGSetElement SVGStopElement SVGStringList SVGStyleElement SVGSwitchElement SVGSymbolElement SVGTSpanElement
    SVGTextContentElement SVGTextElement SVGTextPathElement SVGTextPositioningElement SVGTitleElement SVGTransform
    SVGTransformList SVGUnitTypes SVGUseElement SVGViewElement Sanitizer Scheduler Scheduling Screen ScreenDetailed
    ScreenDetails ScreenOrientation ScriptProcessorNode ScrollTimeline SecurityPolicyViolationEvent Selection Sensor
    SensorErrorEvent Serial SerialPort ServiceWorker ServiceWorkerContainer ServiceWorkerGlobalScope
    ServiceWorkerRegistration Set ShadowRealm ShadowRoot SharedArrayBuffer SharedStorage SharedStorageAppendMethod
    SharedStorageClearMethod SharedStorageDeleteMethod SharedStorageModifierMethod SharedStorageSetMethod
    SharedStorageWorklet SharedWorker SharedWorkerGlobalScope SnapEvent SourceBuffer SourceBufferList SpeechGrammar
    SpeechGrammarList SpeechRecognition SpeechRecognitionAlternative SpeechRecognitionErrorEvent
    SpeechRecognitionEvent SpeechRecognitionPhrase SpeechRecognitionResult SpeechRecognitionResultList
    SpeechSynthesis SpeechSynthesisErrorEvent SpeechSynthesisEvent SpeechSynthesisUtterance SpeechSynthesisVoice
    StaticRange StereoPannerNode Storage StorageBucket StorageBucketManager StorageEvent StorageManager String
    StylePropertyMap StylePropertyMapReadOnly StyleSheet StyleSheetList SubmitEvent Subscriber SubtleCrypto
    Summarizer SuppressedError Symbol SyncEvent SyncManager SyntaxError TEMPORARY TaskAttributionTiming
    TaskController TaskPriorityChangeEvent TaskSignal Temporal Text TextDecoder TextDecoderStream TextEncoder
    TextEncoderStream TextEvent TextFormat TextFormatUpdateEvent TextMetrics TextTrack TextTrackCue TextTrackCueList
    TextTrackList TextUpdateEvent TimeEvent TimeRanges TimelineTrigger TimelineTriggerRange TimelineTriggerRangeList
    ToggleEvent Touch TouchEvent TouchList TrackEvent TransformStream TransformStreamDefaultController
    TransitionEvent Translator TreeWalker TrustedHTML TrustedHTMLParserOptions TrustedParserOptions TrustedScript
    TrustedScriptURL TrustedTypePolicy TrustedTypePolicyFactory TypeError UIEvent URIError URL URLPattern
    URLSearchParams USB USBAlternateInterface USBConfiguration USBConnectionEvent USBDevice USBEndpoint
    USBInTransferResult USBInterface USBIsochronousInTransferPacket USBIsochronousInTransferResult
    USBIsochronousOutTransferPacket USBIsochronousOutTransferResult USBOutTransferResult Uint16Array Uint32Array
    Uint8Array Uint8ClampedArray UserActivation VTTCue VTTRegion ValidityState VideoColorSpace VideoDecoder
    VideoEncoder VideoFrame VideoPlaybackQuality ViewTimeline ViewTransition ViewTransitionTypeSet Viewport
    VirtualKeyboard VirtualKeyboardGeometryChangeEvent VisibilityStateEntry VisualViewport WGSLLanguageFeatures
    WakeLock WakeLockSentinel WaveShaperNode WeakMap WeakRef WeakSet WebAssembly WebGL2RenderingContext
    WebGLActiveInfo WebGLBuffer WebGLContextEvent WebGLFramebuffer WebGLObject WebGLProgram WebGLQuery
    WebGLRenderbuffer WebGLRenderingContext WebGLSampler WebGLShader WebGLShaderPrecisionFormat WebGLSync
    WebGLTexture WebGLTransformFeedback WebGLUniformLocation WebGLVertexArrayObject WebKitCSSMatrix
    WebKitMutationObserver WebMCPEvent WebSocket WebSocketError WebSocketStream WebTransport
    WebTransportBidirectionalStream WebTransportDatagramDuplexStream WebTransportDatagramsWritable WebTransportError
    WebTransportReceiveStream WebTransportSendGroup WebTransportSendStream WheelEvent Window WindowClient
    WindowControlsOverlay WindowControlsOverlayGeometryChangeEvent Worker WorkerGlobalScope WorkerLocation
    WorkerNavigator Worklet WorkletGlobalScope WorkletPerformance WritableStream WritableStreamDefaultController
    WritableStreamDefaultWriter XMLDocument XMLHttpRequest XMLHttpRequestEventTarget XMLHttpRequestUpload
    XMLSerializer XPathEvaluator XPathExpression XPathResult XRAnchor XRAnchorSet XRBoundedReferenceSpace
    XRCPUDepthInformation XRCamera XRCompositionLayer XRCubeLayer XRCylinderLayer XRDOMOverlayState
    XRDepthInformation XREquirectLayer XRFrame XRHand XRHitTestResult XRHitTestSource XRInputSource
    XRInputSourceArray XRInputSourceEvent XRInputSourcesChangeEvent XRJointPose XRJointSpace XRLayer XRLayerEvent
    XRLightEstimate XRLightProbe XRPlane XRPlaneSet XRPose XRProjectionLayer XRQuadLayer XRRay XRReferenceSpace
    XRReferenceSpaceEvent XRRenderState XRRigidTransform XRSession XRSessionEvent XRSpace XRSubImage XRSystem
    XRTransientInputHitTestResult XRTransientInputHitTestSource XRView XRViewerPose XRViewport
    XRVisibilityMaskChangeEvent XRWebGLBinding XRWebGLDepthInformation XRWebGLLayer XRWebGLSubImage XSLTProcessor
    __DEV__ __dirname __filename __non_webpack_require__ __resourceQuery __webpack_base_uri__ __webpack_chunk_load__
    __webpack_exports_info__ __webpack_get_script_filename__ __webpack_hash__ __webpack_is_included__
    __webpack_layer__ __webpack_module__ __webpack_modules__ __webpack_public_path__ __webpack_require__
    __webpack_runtime_id__ addEventListener ai alert arguments atob blur browser btoa caches cancelAnimationFrame
    cancelIdleCallback chrome clearImmediate clearInterval clearTimeout clientInformation clients close closed
    confirm console cookieStore crashReport createImageBitmap credentialless crossOriginIsolated crypto currentFrame
    currentTime customElements decodeURI decodeURIComponent define devicePixelRatio dispatchEvent document
    documentPictureInPicture encodeURI encodeURIComponent escape eval event exports external fence fetch fetchLater
    find focus fonts frameElement frames getComputedStyle getParent getScreenDetails getSelection global globalThis
    history importScripts indexedDB innerHeight innerWidth isFinite isNaN isSecureContext jQuery launchQueue length
    localStorage location locationbar matchMedia menubar model module moveBy moveTo mozRequestAnimationFrame name
    navigation navigator nodeBootstrap offscreenBuffering onabort onabortpayment onactivate onafterprint
    onanimationcancel onanimationend onanimationiteration onanimationstart onappinstalled onauxclick
    onbackgroundfetchabort onbackgroundfetchclick onbackgroundfetchfail onbackgroundfetchsuccess onbeforeinput
    onbeforeinstallprompt onbeforematch onbeforeprint onbeforetoggle onbeforeunload onbeforexrselect onblur oncancel
    oncanmakepayment oncanplay oncanplaythrough onchange onclick onclose oncommand onconnect
    oncontentvisibilityautostatechange oncontextlost oncontextmenu oncontextrestored oncookiechange oncopy
    oncuechange oncut ondblclick ondevicemotion ondeviceorientation ondeviceorientationabsolute ondrag ondragend
    ondragenter ondragleave ondragover ondragstart ondrop ondurationchange onemptied onended onerror onfetch onfocus
    onformdata ongamepadconnected ongamepaddisconnected ongotpointercapture onhashchange oninput oninstall
    oninstallresult oninvalid onkeydown onkeypress onkeyup onlanguagechange onload onloadeddata onloadedmetadata
    onloadstart onlostpointercapture onmessage onmessageerror onmousedown onmouseenter onmouseleave onmousemove
    onmouseout onmouseover onmouseup onmousewheel onnotificationclick onnotificationclose onoffline ononline
    onpagehide onpagereveal onpageshow onpageswap onpaste onpause onpaymentrequest onperiodicsync onplay onplaying
    onpointercancel onpointerdown onpointerenter onpointerleave onpointermove onpointerout onpointerover
    onpointerrawupdate onpointerup onpopstate onprogress onpush onpushsubscriptionchange onratechange
    onrejectionhandled onreset onresize onrtctransform onscroll onscrollend onscrollsnapchange onscrollsnapchanging
    onsearch onsecuritypolicyviolation onseeked onseeking onselect onselectionchange onselectstart onslotchange
    onstalled onstorage onsubmit onsuspend onsync ontimeupdate ontoggle ontransitioncancel ontransitionend
    ontransitionrun ontransitionstart onunhandledrejection onunload onvolumechange onwaiting onwheel open
    openDatabase opener opr orientation origin originAgentCluster outerHeight outerWidth pageXOffset pageYOffset
    parent parseFloat parseInt performance personalbar port postMessage print process prompt pushManager
    queryLocalFonts queueMicrotask registerPaint registerProcessor registration removeEventListener
    renderQuantumSize reportError requestAnimationFrame requestIdleCallback requestResize require resizeBy resizeTo
    sampleRate scheduler screen screenLeft screenTop screenX screenY scroll scrollBy scrollTo scrollX scrollY
    scrollbars self serviceWorker sessionStorage setImmediate setInterval setTimeout sharedStorage
    showDirectoryPicker showOpenFilePicker showSaveFilePicker skipWaiting speechSynthesis status statusbar stop
    structuredClone styleMedia toolbar top trustedTypes undefined unescape viewport visualViewport
    webkitAudioContext webkitRequestAnimationFrame webkitRequestFileSystem webkitRequestFileSystemSync
    webkitResolveLocalFileSystemSyncURL webkitResolveLocalFileSystemURL webkitSpeechRecognition webkitURL when
    window
    """.split()
)
"""Of the language, browsers and their workers and extensions, Node, Deno, Bun, React Native, AMD and webpack."""

TEST_GLOBALS = frozenset(
    """
    $$ By Cypress DartObject QUnit after afterAll afterEach assert assertType asyncTest before beforeAll beforeEach
    by chai context cy deepEqual describe device element equal expect expectAsync expectTypeOf fail fdescribe fit it
    jasmine jest jestPuppeteer mocha notDeepEqual notEqual notOk notPropEqual notStrictEqual ok onTestFailed
    onTestFinished page pending propEqual protractor raises run runs setup should sinon specify spyOn
    spyOnAllFunctions spyOnProperty start strictEqual suite suiteSetup suiteTeardown teardown test throwUnless
    throwUnlessAsync throws vi vitest waitFor waits waitsFor xcontext xdescribe xit xspecify xtest
    """.split()
)

NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
    string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib""".split()
)
"""Those that can be imported without `node:`."""
